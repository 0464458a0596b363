import { h, show } from "../ui/dom.js";
import { counted, shortNumber } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { waiting } from "../ui/states.js";

export const ITEM = "[role=treeitem]";

/** One node, with the keys that the tree pattern of WAI-ARIA gives it. */
export function treeItem(label, choose, load) {
  const tally = h("small");
  const group = h("ul", { role: "group" });
  const twisty = h("span.twisty", { onclick: toggle }, icon("chevron"));
  const element = h(
    "li",
    { role: "treeitem", tabindex: -1, "aria-expanded": "false", onkeydown },
    h("div.node", twisty, h("span.label", { onclick: choose }, h("span", label), tally)),
    group,
  );
  const isOpen = () => element.ariaExpanded === "true";

  function open() {
    if (element.ariaExpanded === "false") {
      element.ariaExpanded = "true";
      if (!group.hasChildNodes()) {
        show(group, h("li", { role: "none" }, waiting()));
        load();
      }
    }
  }

  function toggle() {
    if (isOpen()) {
      element.ariaExpanded = "false";
    } else {
      open();
    }
  }

  function onkeydown(event) {
    const action = {
      Enter: choose,
      " ": choose,
      ArrowRight: () => (isOpen() ? group.querySelector(ITEM)?.focus() : open()),
      ArrowLeft: () => (isOpen() ? toggle() : element.parentElement.closest(ITEM)?.focus()),
    }[event.key];
    if (action && event.target === element) {
      event.preventDefault();
      action();
    }
  }

  function fill(children) {
    show(group, children);
    if (children.length === 0) {
      element.ariaExpanded = null;
    }
  }

  function count(keys) {
    tally.title = counted(keys, "key");
    show(tally, shortNumber(keys));
  }

  return { element, open, fill, count };
}
