// The page for work that changes the cache: a form, a rehearsal, and only then the real thing.
import { isAdmin } from "../service/session.js";
import { turns } from "../service/watch.js";
import { remember } from "./address.js";
import { card } from "./blocks.js";
import { form } from "./controls.js";
import { h, show } from "./dom.js";
import { notice, problem, waiting } from "./states.js";

/**
 * `read(form)` gives the form's values, which also go into the address. `rehearse(values, signal)`
 * gives what to show, with the button that does the work. Any change to the form takes that away
 * again, so what runs is always what was rehearsed.
 */
export function rehearsal({ page, fields, verb, invitation, read, rehearse, signal }) {
  const nextTurn = turns(signal);
  const result = h("div.stack", { "aria-live": "polite" }, invitation);

  async function submit(element) {
    const turn = nextTurn();
    const values = read(element);
    remember(page, values);
    show(result, waiting("Asking the servers…"));
    const content = await rehearse(values, turn).catch(problem);
    if (!turn.aborted) {
      show(result, content);
    }
  }

  const button = h("button.primary", { disabled: !isAdmin() }, verb);
  const element = form("form.stack", submit, fields, h("div.actions", button));
  element.addEventListener("input", () => {
    nextTurn();
    show(result, invitation);
  });
  return [
    !isAdmin() && notice("info", "Your token only reads.", `A ${page} needs an admin's token.`),
    h("div.rehearsal", card("Which keys", null, element), card(verb, null, result)),
  ];
}
