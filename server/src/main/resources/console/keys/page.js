// The key browser: filters, the prefix tree, the list and one key's details.
import { turns } from "../service/watch.js";
import { go, link } from "../ui/address.js";
import { heading } from "../ui/blocks.js";
import { adminLink } from "../ui/controls.js";
import { h, show } from "../ui/dom.js";
import { keyOf } from "../ui/names.js";
import { keyDetails } from "./details.js";
import { filterForm, filterOf } from "./filters.js";
import { keyList } from "./list.js";
import { prefixTree } from "./tree.js";

const LIVE = {
  page: "keys",
  state: "live",
  title: "Keys",
  lead: "Every key in the pool, whoever wrote it.",
  action: (filter) => adminLink("", "Purge…", link("purge", filter)),
};

const LOST = {
  page: "lost",
  state: "lost",
  title: "Lost keys",
  lead: "Keys that went before their deadline. Expired and deleted keys are not listed.",
  action: ({ match, server }) => adminLink("", "Restore…", link("restore", { match, server })),
};

export const keysPage = (parameters, signal) => browser(LIVE, parameters, signal);
export const lostPage = (parameters, signal) => browser(LOST, parameters, signal);

function browser(view, first, signal) {
  const [top, treeSlot, listSlot, detailSlot] = ["top", "tree", "list", "detail"].map((name) =>
    h(`div.${name}-slot`),
  );
  const [treeTurn, listTurn, detailTurn] = [turns(signal), turns(signal), turns(signal)];
  const filters = filterForm(search, signal);
  let filter = null;
  let tree;
  let list;

  /** Searching again for the same thing is how one refreshes. */
  function search(wanted) {
    if (link(view.page, wanted) === link(view.page, filter)) {
      showTree();
      showList();
    }
    go(view.page, wanted);
  }

  function showTree() {
    tree = prefixTree(
      view,
      filter.server,
      (match) => go(view.page, { ...filter, match }),
      treeTurn(),
    );
    tree.mark(filter.match);
    show(treeSlot, tree.element);
  }

  function showList() {
    list = keyList(view, filter, listTurn());
    show(listSlot, list.element);
  }

  function update(parameters) {
    const before = filter;
    filter = filterOf(parameters);
    if (!before || before.server !== filter.server) {
      showTree();
    }
    if (!before || link(view.page, before) !== link(view.page, filter)) {
      show(top, heading(view.title, view.lead, view.action(filter)));
      filters.set(filter);
      tree.mark(filter.match);
      showList();
    }
    const named = parameters.key || parameters.keyBase64 ? keyOf(parameters) : null;
    const turn = detailTurn();
    list.mark(named);
    show(detailSlot, named && keyDetails(named, link(view.page, filter), turn));
  }

  update(first);
  return {
    content: [top, filters.element, h("div.panes", treeSlot, listSlot, detailSlot)],
    update,
  };
}
