import { signIn } from "../service/session.js";
import { field, form, input } from "../ui/controls.js";
import { h, show } from "../ui/dom.js";
import { notice, problem } from "../ui/states.js";

/** The address stays as it is, so a link still leads to its page afterwards. */
export function signInForm(reason, signedIn) {
  const token = input("token", "", { type: "password", required: true, autofocus: true });
  const message = h("div.stack", reason && notice("warn", reason));

  function submit() {
    signIn(token.value).then(signedIn, (error) => {
      show(message, problem(error));
      token.select();
    });
  }

  document.title = "Sign in · keyjournal";
  return h(
    "main.gate",
    form(
      "form.card",
      submit,
      h("h1.brand", h("img", { src: "icon.svg", alt: "" }), "keyjournal"),
      message,
      field(
        "Token",
        token,
        "A read token shows everything. An admin's token also purges, takes snapshots and " +
          "restores. It is kept in this tab only.",
      ),
      h("button.primary", "Sign in"),
    ),
  );
}
