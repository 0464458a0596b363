// What an operator should know first, worst first, each with the way on.
import { link } from "../ui/address.js";
import { h } from "../ui/dom.js";
import { ago, counted, number, percent, secondsSince, sentence } from "../ui/format.js";
import { notice } from "../ui/states.js";
import { isNearlyFull, usedShare } from "./servers.js";

const HOUR_SECONDS = 3600;
const LAG_EVENTS = 100_000;
const KNOWN_CAUSES = { evicted: "evicted", restart: "lost in a restart", flush: "flushed" };

export function attention(pool, snapshots) {
  return h(
    "div.attention",
    pool.servers.filter((server) => !server.reachable).map(unreachable),
    earlyLosses(pool.recentLosses),
    recentGap(pool.gaps),
    pool.lag > LAG_EVENTS &&
      notice(
        "warn",
        `The index is ${counted(pool.lag, "event")} behind.`,
        "Lists may be out of date.",
      ),
    pool.servers.filter((server) => server.memcached).map(memory),
    pool.unknownServers.map(unknownServer),
    snapshots.error &&
      notice("warn", "The snapshots cannot be listed.", sentence(snapshots.error.message)),
  );
}

function unreachable({ server, problem }) {
  return notice(
    "bad",
    `${server} is unreachable.`,
    "Its keys show as they were last known, and do not count as lost.",
    problem && h("p.quiet", sentence(problem)),
  );
}

function earlyLosses(recentLosses) {
  const recent = recentLosses.filter(({ at }) => secondsSince(at) < HOUR_SECONDS);
  const counts = Object.entries(KNOWN_CAUSES)
    .map(([cause, words]) => [recent.reduce((sum, { losses }) => sum + losses[cause], 0), words])
    .filter(([count]) => count > 0);
  return (
    counts.length > 0 &&
    notice(
      "warn",
      "Keys went before their deadline in the last hour:",
      `${counts.map(([count, words]) => `${number(count)} ${words}`).join(", ")}. `,
      h("a", { href: link("lost") }, "See the lost keys"),
    )
  );
}

function recentGap({ latest }) {
  const newest = latest.toSorted((one, other) => new Date(other.at) - new Date(one.at))[0];
  return (
    newest &&
    secondsSince(newest.at) < HOUR_SECONDS &&
    notice(
      "warn",
      ["The journal has a gap from ", ago(newest.at), "."],
      "Reconcile to set the index right, and take a snapshot: it cannot vouch for older ones.",
    )
  );
}

function memory({ server, memcached }) {
  if (memcached.outOfMemory > 0) {
    const refused = counted(memcached.outOfMemory, "store");
    return notice(
      "warn",
      `${server} ran out of memory.`,
      `It has refused ${refused} since it started.`,
    );
  }
  return (
    isNearlyFull(memcached) &&
    notice(
      "warn",
      `${server} is ${percent(usedShare(memcached))} full.`,
      "New items push old ones out.",
    )
  );
}

function unknownServer({ server, keys }) {
  return notice(
    "info",
    `Apps wrote ${counted(keys, "key")} to ${server}, which is not configured.`,
    "Add it to the setting servers or, if it is another name for one of them, to aliases.",
  );
}
