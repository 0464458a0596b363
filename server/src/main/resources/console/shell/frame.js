// The menu, and beside it the page that the address names.
import { caller } from "../service/session.js";
import { turns } from "../service/watch.js";
import { here, link } from "../ui/address.js";
import { h, show } from "../ui/dom.js";
import { empty } from "../ui/states.js";
import { menu } from "./menu.js";
import { PAGES } from "./pages.js";
import { listenForShortcuts } from "./shortcuts.js";

const NO_SUCH_PAGE = {
  title: "No such page",
  open: () => ({
    content: empty(
      "There is no such page",
      h("a", { href: link("overview") }, "Go to the overview"),
    ),
  }),
};

export function frame(signal, leave) {
  const main = h("main", { tabindex: -1 });
  const navigation = menu(signal, leave);
  const nextTurn = turns(signal);
  let shown = {};

  function follow() {
    document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
    const { page, parameters } = here();
    const name = page || "overview";
    if (shown.name === name && shown.update) {
      shown.update(parameters);
      return;
    }
    const { title, open, under } = PAGES.get(name) ?? NO_SUCH_PAGE;
    shown = { name, ...open(parameters, nextTurn()) };
    document.title = `${title} · ${caller.pool} · keyjournal`;
    navigation.mark(under ?? name);
    main.className = `${name}-page`;
    show(main, shown.content);
    main.scrollTop = 0;
    main.focus();
  }

  addEventListener("hashchange", follow, { signal });
  listenForShortcuts(signal);
  follow();
  const skip = h("button.skip", { onclick: () => main.focus() }, "Skip to the page");
  return h("div.frame", skip, navigation.element, main);
}
