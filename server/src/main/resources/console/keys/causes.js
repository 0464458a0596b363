import { h } from "../ui/dom.js";

/** Why a key can go before its deadline. */
export const CAUSES = {
  evicted: "The server was full, and dropped it to make room.",
  restart: "The server restarted, and forgot everything.",
  flush: "Someone sent flush_all to the server.",
  unknown: "It is gone without a trace. A client without the library may have deleted it.",
};

export function causeBadge(cause) {
  return h("span.cause", { class: cause, title: CAUSES[cause] }, cause);
}
