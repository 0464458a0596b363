// The matching keys, a page at a time. The count comes apart, since it may take longer.
import { get } from "../service/api.js";
import { watch } from "../service/watch.js";
import { link } from "../ui/address.js";
import { withArrows } from "../ui/arrows.js";
import { card, table, tableRows } from "../ui/blocks.js";
import { attempt } from "../ui/controls.js";
import { h, show } from "../ui/dom.js";
import { ago, bytes, counted, duration, expiry, number } from "../ui/format.js";
import { keyOf, printed } from "../ui/names.js";
import { empty, problem, waiting } from "../ui/states.js";
import { causeBadge } from "./causes.js";

const PAGE = 100;
const SERVER = { title: "Server", kind: "minor", cell: (entry) => entry.server };
const COLUMNS = {
  live: [
    SERVER,
    { title: "Size", kind: "number", cell: ({ size }) => (size === null ? "–" : bytes(size)) },
    { title: "Expires", kind: "number", cell: (entry) => expiry(entry.expiresAt) },
  ],
  lost: [
    SERVER,
    { title: "Cause", cell: (entry) => causeBadge(entry.cause) },
    { title: "Went", kind: "number", cell: (entry) => ago(entry.updatedAt) },
    { title: "Life left", kind: "number minor", cell: lifeLeft },
  ],
};

export function lifeLeft({ secondsLeft }) {
  return secondsLeft === undefined ? "no expiry" : duration(secondsLeft);
}

/** Gives the `element`, and `mark(key)`, which shows the key that is open, or none for null. */
export function keyList({ page, state }, filter, signal) {
  const selection = { ...filter, state };
  const linkTo = (entry) => link(page, { ...filter, ...keyOf(entry) });
  const name = (entry) => h("a.row", { href: linkTo(entry), tabindex: -1 }, printed(entry));
  const columns = [{ title: "Key", kind: "wide", cell: name }, ...COLUMNS[state]];
  const count = h("span.count", { role: "status" }, "counting…");
  const body = withArrows(h("div.listing", waiting()), "a.row, button.more");
  let open = null;

  function showFirst({ data, error }) {
    if (error) {
      show(body, problem(error));
    } else if (data.keys.length === 0) {
      show(body, nothing(page, filter));
    } else {
      show(body, table(columns, data.keys), moreButton(data.next));
      body.querySelector("a.row").tabIndex = 0;
      mark(open);
    }
  }

  function moreButton(cursor) {
    const onclick = ({ currentTarget }) =>
      attempt(currentTarget, () => showMore(currentTarget, cursor));
    return cursor && h("button.more", { onclick }, `Show ${number(PAGE)} more`);
  }

  async function showMore(button, cursor) {
    const { keys, next } = await get("keys", { ...selection, limit: PAGE, cursor });
    const rows = tableRows(columns, keys);
    body.querySelector("tbody").append(...rows);
    button.replaceWith(moreButton(next) ?? "");
    rows[0]?.querySelector("a").focus();
    mark(open);
  }

  function mark(named) {
    const closed = open && !named && body.querySelector("a[aria-current]");
    open = named;
    const href = named && linkTo(named);
    for (const row of body.querySelectorAll("a.row")) {
      row.ariaCurrent = row.getAttribute("href") === href ? "true" : null;
    }
    if (closed) {
      closed.focus();
    }
  }

  watch({
    ask: (signal) => get("keys", { ...selection, limit: PAGE }, signal),
    changed: showFirst,
    signal,
  });
  watch({
    ask: (signal) => get("count", selection, signal),
    changed: ({ data, error }) => show(count, error ? "not counted" : counted(data.count, "key")),
    signal,
  });
  return { element: card("Matches", count, body), mark };
}

function nothing(page, filter) {
  if (Object.values(filter).every((value) => !value)) {
    return page === "lost"
      ? empty(
          "Nothing was lost",
          "Keys that are evicted, flushed or lost in a restart appear here.",
        )
      : empty("No keys yet", "Keys appear as apps journal them, or when a reconcile finds them.");
  }
  const { match, source, writtenAfter } = filter;
  const offer = (label, more) => h("a.button", { href: link(page, { ...filter, ...more }) }, label);
  return empty(
    "No key matches",
    h("p", "A glob has to match the whole key: * is any run of characters, and ? is one."),
    (source || writtenAfter) && h("p", "Only journaled keys have a writer and a time of writing."),
    match &&
      !/[*?\\]/.test(match) &&
      h(
        "div.actions",
        offer("Keys that start with it", { match: `${match}*` }),
        offer("Keys that contain it", { match: `*${match}*` }),
        offer("Ask the servers for it", { key: match }),
      ),
  );
}
