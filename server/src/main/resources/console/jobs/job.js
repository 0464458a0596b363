// Starts, follows and cancels jobs.
import { get, post, remove } from "../service/api.js";
import { watch } from "../service/watch.js";
import { go } from "../ui/address.js";

export function isActive({ state }) {
  return state === "queued" || state === "running";
}

/** Submits a job and shows it. */
export async function startJob(request) {
  const { id } = await post("jobs", request);
  go("jobs", { id });
}

export function cancelJob(id) {
  return remove(pathOf(id));
}

/** Follows a job until nothing more can happen to it. */
export function watchJob(id, changed, signal) {
  const every = (job) => (isActive(job) ? 300 : job.waiting ? 2000 : null);
  return watch({ ask: (signal) => get(pathOf(id), {}, signal), every, changed, signal });
}

function pathOf(id) {
  return `jobs/${encodeURIComponent(id)}`;
}
