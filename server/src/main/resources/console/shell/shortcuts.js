// Keys that work on every page. None of them changes anything in the cache.
import { go } from "../ui/address.js";
import { facts } from "../ui/blocks.js";
import { dialog } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { PAGES } from "./pages.js";

const SECOND_KEY_MILLIS = 3000;

export function listenForShortcuts(signal) {
  let goingUntil = 0;
  const listener = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) {
      return;
    }
    const going = event.timeStamp < goingUntil;
    const typing = event.target.matches("input:not([type=checkbox]), select");
    goingUntil = event.key === "g" && !typing ? event.timeStamp + SECOND_KEY_MILLIS : 0;
    const action = typing ? whileTyping(event.key) : going ? pageFor(event.key) : alone(event.key);
    if (action) {
      event.preventDefault();
      action();
    }
  };
  addEventListener("keydown", listener, { signal });
}

function whileTyping(key) {
  return key === "Escape" && (() => document.querySelector("main").focus());
}

function pageFor(key) {
  const [name] = [...PAGES].find(([, page]) => page.shortcut === key) ?? [];
  return name && (() => go(name));
}

function alone(key) {
  return {
    "/": search,
    "?": explainShortcuts,
    Escape: () => document.querySelector("a.close")?.click(),
  }[key];
}

function search() {
  const focus = () => document.querySelector("[role=search] input").select();
  if (document.querySelector("[role=search]")) {
    focus();
  } else {
    // At once, so that what is typed next lands in the field.
    history.pushState(null, "", "#/keys");
    dispatchEvent(new HashChangeEvent("hashchange"));
    focus();
  }
}

export function explainShortcuts() {
  const keys = (...names) => names.map((name) => h("kbd", name));
  dialog(
    "Shortcuts",
    facts([
      [keys("/"), "Search the keys"],
      ...[...PAGES.values()].map(({ shortcut, title }) => [keys("g", shortcut), title]),
      [keys("↑", "↓"), "Move in a list or the tree"],
      [keys("←", "→"), "Close or open a prefix"],
      [keys("Enter"), "Show the key, prefix or job"],
      [keys("Esc"), "Leave a field, or close the details"],
      [keys("?"), "This list"],
    ]),
  );
}
