// How far a job has come.
import { badge } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { duration, number, secondsSince } from "../ui/format.js";
import { isActive } from "./job.js";

const TONES = { running: "info", done: "good", partial: "warn", failed: "bad" };

export function stateBadge(job) {
  const state = job.waiting
    ? "waiting"
    : job.cancelRequested && isActive(job)
      ? "cancelling"
      : job.state;
  return badge(TONES[job.state] ?? "plain", state);
}

/** Without a total, the bar only shows that something is happening. */
export function progressBar({ progress: step }) {
  const measure = step?.total > 0 ? { max: step.total, value: step.done } : {};
  return h("progress", { "aria-label": step?.phase ?? "waiting to start", ...measure });
}

export function progress(job) {
  const step = job.progress;
  const idle = job.state === "queued" ? "waiting for its turn" : "starting";
  const figures =
    step && `${number(step.done)}${step.total > 0 ? ` of ${number(step.total)}` : ""}`;
  return h(
    "div.progress",
    h("div", h("span", step?.phase ?? idle), h("span.quiet", figures)),
    progressBar(job),
    job.startedAt && h("small", `running for ${took(job)}`),
  );
}

export function took({ startedAt, finishedAt }) {
  if (!startedAt) {
    return "–";
  }
  const seconds = finishedAt
    ? (new Date(finishedAt) - new Date(startedAt)) / 1000
    : secondsSince(startedAt);
  return finishedAt && seconds < 10 ? `${seconds.toFixed(1)}s` : duration(seconds);
}
