// The search bar.
import { get } from "../service/api.js";
import { watch } from "../service/watch.js";
import {
  field,
  form,
  globInput,
  input,
  instant,
  options,
  timeInput,
  valuesOf,
} from "../ui/controls.js";
import { h, show } from "../ui/dom.js";

/** The parameters that narrow a list, named as in the API. */
export function filterOf({ match, server, source, writtenAfter }) {
  return { match, server, source, writtenAfter };
}

/** Gives the `element`, and `set(filter)`, which fills it in. */
export function filterForm(search, signal) {
  const match = globInput("match", "", { placeholder: "A glob, such as session:*" });
  const server = h("select", { name: "server", onchange: () => element.requestSubmit() });
  const source = input("source", "", { placeholder: "any app" });
  const written = timeInput("writtenAfter");
  let servers = [];

  function submit() {
    const values = valuesOf(element);
    search(filterOf({ ...values, writtenAfter: instant(values.writtenAfter) }));
  }

  function offerServers(chosen) {
    show(server, options([["", "all servers"], ...servers.map((name) => [name, name])], chosen));
  }

  function set(filter) {
    match.value = filter.match ?? "";
    source.value = filter.source ?? "";
    written.value = timeInput("", filter.writtenAfter).value;
    offerServers(filter.server);
  }

  watch({
    ask: (signal) => get("stats", {}, signal),
    changed: ({ data }) => {
      servers = data?.servers.map((each) => each.server) ?? [];
      offerServers(server.value);
    },
    signal,
  });

  const element = form(
    "form.filters",
    submit,
    field("Match", match),
    field("Server", server),
    field("Written by", source),
    field("Written after", written),
    h("button.primary", "Search"),
  );
  element.setAttribute("role", "search");
  return { element, set };
}
