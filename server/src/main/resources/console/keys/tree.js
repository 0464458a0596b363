// The prefixes as a tree, asked for one level at a time.
import { get } from "../service/api.js";
import { watch } from "../service/watch.js";
import { withArrows } from "../ui/arrows.js";
import { card } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { after, globOf, printed } from "../ui/names.js";
import { problem } from "../ui/states.js";
import { ITEM, treeItem } from "./tree-item.js";

const LEVEL = 200;
const ROOT = { prefix: "" };

/** Gives the `element`, and `mark(glob)`, which opens the way to that prefix and highlights it. */
export function prefixTree({ state }, server, choose, signal) {
  const measure = (totals) => (state === "lost" ? totals.lost : totals.keys);
  const tree = withArrows(h("ul.tree", { role: "tree", "aria-label": "Prefixes" }), ITEM);
  const branches = [];
  let marked = "";

  function add(named, parent) {
    const stem = globOf(named);
    const label = parent ? printed(after(named, parent)) : "All keys";
    const branch = treeItem(
      label,
      () => choose(stem ? `${stem}*` : undefined),
      () => load(branch, named),
    );
    branches.push({ stem, branch });
    if (parent) {
      branch.count(measure(named));
    }
    return branch;
  }

  function load(branch, named) {
    const { prefix, prefixBase64 } = named;
    watch({
      ask: (signal) =>
        get("prefixes", { prefix, prefixBase64, state, server, limit: LEVEL }, signal),
      changed: ({ data, error }) => {
        if (error) {
          branch.fill([h("li", { role: "none" }, problem(error))]);
          return;
        }
        const children = data.prefixes.map((child) => add(child, named));
        const more = h("li.quiet", { role: "none" }, `The first ${LEVEL}. Search to find others.`);
        branch.count(measure(data.total));
        branch.fill([
          ...children.map((child) => child.element),
          ...(data.morePrefixes ? [more] : []),
        ]);
        branches.filter((each) => children.includes(each.branch)).forEach(highlight);
      },
      signal,
    });
  }

  function highlight({ stem, branch }) {
    branch.element.ariaSelected = String(marked === `${stem}*`);
    if (marked.startsWith(stem)) {
      branch.open();
    }
  }

  function mark(glob) {
    marked = glob || "*";
    branches.forEach(highlight);
  }

  const root = add(ROOT, null);
  root.element.tabIndex = 0;
  tree.append(root.element);
  return { element: card("Prefixes", null, tree), mark };
}
