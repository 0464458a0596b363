// The pieces that pages are made of.
import { h } from "./dom.js";
import { icon } from "./icons.js";

export function heading(title, lead, ...actions) {
  return h(
    "header.heading",
    h("div", h("h1", title), h("p.quiet", lead)),
    h("div.actions", actions),
  );
}

export function card(title, aside, ...content) {
  return h(
    "section.card",
    { "aria-label": title },
    h("header", h("h2", title), aside && h("div.aside", aside)),
    content,
  );
}

/** The pane beside a list, which Escape closes by its link. */
export function pane(title, closeLink, ...content) {
  const close = h("a.close", { href: closeLink, "aria-label": "Close", title: "Close (Esc)" });
  close.append(icon("close"));
  return card(title, close, content);
}

/** A column is {title, cell(row), kind}; the kind is a class, such as number or wide. */
export function table(columns, rows, attributes) {
  return h(
    "div.scroll",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map(({ title, kind }) => h("th", { class: kind }, title)),
        ),
      ),
      h("tbody", tableRows(columns, rows, attributes)),
    ),
  );
}

export function tableRows(columns, rows, attributes = () => ({})) {
  return rows.map((row) =>
    h(
      "tr",
      attributes(row),
      columns.map(({ cell, kind }) => h("td", { class: kind }, cell(row))),
    ),
  );
}

/** Pairs of a name and a value, without those whose value is null, undefined or false. */
export function facts(pairs) {
  return h(
    "dl.facts",
    pairs
      .filter(([, value]) => (value ?? false) !== false)
      .map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

/** The tone is good, info, warn, bad or plain. */
export function badge(tone, text, title) {
  return h(`span.badge.${tone}`, { title }, text);
}
