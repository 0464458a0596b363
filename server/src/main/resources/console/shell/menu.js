import { isActive } from "../jobs/job.js";
import { get } from "../service/api.js";
import { caller } from "../service/session.js";
import { watch } from "../service/watch.js";
import { link } from "../ui/address.js";
import { h, redraw } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { PAGES } from "./pages.js";
import { explainShortcuts } from "./shortcuts.js";
import { nextTheme, theme } from "./theme.js";

/** Gives the `element`, and `mark(name)`, which shows the page that is open. */
export function menu(signal, leave) {
  const links = new Map(
    [...PAGES]
      .filter(([, page]) => !page.under)
      .map(([name, { title }]) => [name, h("a", { href: link(name) }, icon(name), title)]),
  );
  links.get("jobs").append(activeJobs(signal));
  const element = h(
    "aside.menu",
    h("div.brand", h("img", { src: "icon.svg", alt: "" }), h("div", "keyjournal", pool())),
    h("nav", { "aria-label": "Pages" }, [...links.values()]),
    h(
      "footer",
      themeButton(),
      h("button", { onclick: explainShortcuts }, icon("keyboard"), "Shortcuts"),
      caller.tokens && h("button", { onclick: leave }, icon("leave"), "Sign out"),
      h("small.caller", identity()),
    ),
  );
  const mark = (open) =>
    links.forEach((a, name) => (a.ariaCurrent = name === open ? "page" : null));
  return { element, mark };
}

function pool() {
  return h("small", { title: caller.pool }, `pool ${caller.pool}`);
}

function identity() {
  if (!caller.tokens) {
    return "No tokens: loopback only";
  }
  return `${caller.name ?? "Signed in"} · ${caller.role === "admin" ? "admin" : "read only"}`;
}

function themeButton() {
  const label = () => [icon("theme"), `Theme: ${theme()}`];
  const onclick = () => {
    nextTheme();
    redraw(button, label());
  };
  const button = h("button", { onclick }, label());
  return button;
}

function activeJobs(signal) {
  const element = h("span.tally", { title: "Queued or running" });
  watch({
    ask: (signal) => get("jobs", { limit: 50 }, signal),
    every: () => 5000,
    changed: ({ data, error }) =>
      redraw(element, (!error && data.jobs.filter(isActive).length) || null),
    signal,
  });
  return element;
}
