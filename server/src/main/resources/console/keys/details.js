// One key: what the index says of it, beside what the servers say.
import { find, get } from "../service/api.js";
import { watch } from "../service/watch.js";
import { link } from "../ui/address.js";
import { badge, facts, pane, table } from "../ui/blocks.js";
import { adminLink, attempt } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { ago, bytes, counted, expiry, moment, number } from "../ui/format.js";
import { globOf, printed } from "../ui/names.js";
import { missedServers, notice, outcome, problem } from "../ui/states.js";
import { causeBadge, CAUSES } from "./causes.js";
import { lifeLeft } from "./list.js";

const COPY_COLUMNS = [
  { title: "Server", kind: "wide", cell: (copy) => h("span", { title: copy.server }, copy.server) },
  { title: "Size", kind: "number", cell: (copy) => bytes(copy.size) },
  { title: "Flags", kind: "number", cell: (copy) => copy.flags },
  { title: "Expires", kind: "number", cell: (copy) => expiry(copy.expiresAt) },
];

export function keyDetails(named, closeLink, signal) {
  if (!/^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/.test(named.keyBase64 ?? "")) {
    return pane(
      "Key",
      closeLink,
      problem({ status: 400, message: "the link's key is not Base64" }),
    );
  }
  const body = h("div.stack");
  const entry = watch({ ask: (signal) => find("key", named, signal), changed: draw, signal });
  const location = watch({ ask: (signal) => get("locate", named, signal), changed: draw, signal });
  const match = globOf(named);

  function draw() {
    const indexed = entry.error ? undefined : entry.data;
    redraw(
      body,
      h("div.full-name", printed(named)),
      h(
        "div.actions",
        navigator.clipboard && copyButton(named),
        h(
          "button",
          { onclick: () => [entry, location].forEach((each) => each.refresh()) },
          "Ask again",
        ),
        indexed?.state === "lost"
          ? adminLink("", "Restore…", link("restore", { match }))
          : adminLink("", "Purge…", link("purge", { match })),
      ),
      h("h3", "Where it really is"),
      outcome(location, (copies) => whereabouts(copies, indexed)),
      h("h3", "In the index"),
      outcome(entry, (found) =>
        found ? indexFacts(found) : h("p.quiet", "The index has no such key."),
      ),
    );
  }

  draw();
  return pane("Key", closeLink, body);
}

function copyButton({ key, keyBase64 }) {
  const onclick = ({ currentTarget: button }) =>
    attempt(button, async () => {
      await navigator.clipboard.writeText(key ?? keyBase64);
      button.textContent = "Copied";
    });
  return h("button", { onclick }, key ? "Copy" : "Copy Base64");
}

function whereabouts(location, entry) {
  return [
    verdict(location, entry),
    location.found.length > 0 && table(COPY_COLUMNS, location.found),
    missedServers(location, "It may hold a copy."),
  ];
}

/** The entry is null if the index has none, and undefined if the index has not said. */
function verdict({ found, partial }, entry) {
  const expected = entry?.state === "live" ? entry.server : null;
  if (found.length > 1) {
    const why = "A failover leaves stale copies, which an app may read again later.";
    return notice("warn", `On ${counted(found.length, "server")}.`, why);
  }
  if (found.length === 1) {
    const [{ server }] = found;
    return server === expected
      ? notice("good", `On ${server},`, "as the index says.")
      : notice(
          "info",
          `On ${server}.`,
          entry !== undefined && "The index does not have it there yet.",
        );
  }
  if (partial) {
    return notice("info", "On none of the servers that answered.");
  }
  return expected
    ? notice("warn", "On no server.", "It has gone since the index last heard of it.")
    : notice("info", "On no server.");
}

function indexFacts(entry) {
  const lost = entry.state === "lost";
  const dated = (relative, time) => [relative, time && h("small", moment(time))];
  return facts([
    ["State", badge(lost ? "bad" : "good", entry.state)],
    ["Cause", lost && [causeBadge(entry.cause), h("small", CAUSES[entry.cause])]],
    ["Went", lost && dated(ago(entry.updatedAt), entry.updatedAt)],
    ["Life left", lost && lifeLeft(entry)],
    ["Server", entry.server],
    ["Size", entry.size === null ? "unknown" : counted(entry.size, "byte")],
    ["Expires", !lost && dated(expiry(entry.expiresAt), entry.expiresAt)],
    [
      "Written",
      entry.writtenAt
        ? dated(ago(entry.writtenAt), entry.writtenAt)
        : "not journaled; a crawl found it",
    ],
    ["Written by", entry.source],
    ["Writes", entry.writes > 0 && number(entry.writes)],
    ["Doubt", !entry.certain && "The last write got no reply, and may not have landed."],
  ]);
}
