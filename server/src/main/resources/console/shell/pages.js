import { jobsPage } from "../jobs/page.js";
import { keysPage, lostPage } from "../keys/page.js";
import { overviewPage } from "../overview/page.js";
import { purgePage } from "../purge/page.js";
import { snapshotsPage } from "../snapshots/page.js";
import { restorePage } from "../snapshots/restore.js";

/**
 * Every page, by its name in the address. `open(parameters, signal)` gives its `content`, and an
 * `update(parameters)` if it can follow the address without starting over. The signal aborts when
 * the page goes. A page `under` another is not in the menu.
 */
export const PAGES = new Map([
  ["overview", { title: "Overview", shortcut: "o", open: overviewPage }],
  ["keys", { title: "Keys", shortcut: "k", open: keysPage }],
  ["lost", { title: "Lost keys", shortcut: "l", open: lostPage }],
  ["purge", { title: "Purge", shortcut: "p", open: purgePage }],
  ["snapshots", { title: "Snapshots", shortcut: "s", open: snapshotsPage }],
  ["restore", { title: "Restore", shortcut: "r", open: restorePage, under: "snapshots" }],
  ["jobs", { title: "Jobs", shortcut: "j", open: jobsPage }],
]);
