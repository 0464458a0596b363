/**
 * Lets the arrow keys, Page Up and Down, Home and End move among the visible items of a container.
 * Of items with a tabindex, Tab stops only at the one that last had the focus.
 */
export function withArrows(container, selector) {
  container.addEventListener("keydown", (event) => {
    const items = [...container.querySelectorAll(selector)].filter((item) => item.offsetParent);
    const at = items.indexOf(event.target);
    const to = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + 15,
      PageUp: at - 15,
      Home: 0,
      End: items.length,
    }[event.key];
    if (at >= 0 && to !== undefined) {
      event.preventDefault();
      items[Math.max(0, Math.min(to, items.length - 1))].focus();
    }
  });
  container.addEventListener("focusin", ({ target }) => {
    if (target.matches(selector) && target.hasAttribute("tabindex")) {
      container.querySelectorAll("[tabindex='0']").forEach((item) => (item.tabIndex = -1));
      target.tabIndex = 0;
    }
  });
  return container;
}
