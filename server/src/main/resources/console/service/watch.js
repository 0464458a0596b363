// Keeps the answer to a question fresh for as long as it is on the screen.
import { now, Problem } from "./api.js";

const RETRY_MILLIS = 3000;
const PATIENCE_SECONDS = 10;

/**
 * Asks at once, and again `every(data)` milliseconds after each answer, unless that is null. A
 * failure that may pass is tried again. Calls never overlap, and a hidden tab makes none.
 *
 * The result holds the latest `data` (undefined before the first) with its time `at`, the `error`
 * of the latest call if it failed, and `refresh()`.
 */
export function watch({ ask, every = () => null, changed, signal }) {
  const state = { data: undefined, at: null, error: null, refresh };
  let timer;
  let round = new AbortController();

  async function refresh() {
    stop();
    if (signal.aborted) {
      return;
    }
    const mine = (round = new AbortController()).signal;
    timer = setTimeout(doubt, PATIENCE_SECONDS * 1000);
    const news = await ask(mine).then(
      (data) => ({ data, at: now(), error: null }),
      (error) => ({ error }),
    );
    if (mine.aborted) {
      return;
    }
    clearTimeout(timer);
    Object.assign(state, news);
    const pause = state.error ? retryPause(state.error) : every(state.data);
    if (pause !== null) {
      timer = setTimeout(refreshWhenSeen, pause);
    }
    changed(state);
  }

  /** A frozen service fails no call, and its last answer must not go on passing for fresh. */
  function doubt() {
    if (state.data !== undefined) {
      state.error = new Problem(0, `a question has been open for over ${PATIENCE_SECONDS} seconds`);
      changed(state);
    }
  }

  function refreshWhenSeen() {
    if (document.hidden) {
      document.addEventListener("visibilitychange", refresh, { once: true, signal: round.signal });
    } else {
      refresh();
    }
  }

  function stop() {
    clearTimeout(timer);
    round.abort();
  }

  signal.addEventListener("abort", stop);
  refresh();
  return state;
}

function retryPause({ status }) {
  return status >= 400 && status < 500 ? null : RETRY_MILLIS;
}

/** Gives a new signal at each call, and aborts the one before, for work that replaces itself. */
export function turns(signal) {
  let turn = new AbortController();
  return () => {
    turn.abort();
    turn = new AbortController();
    return AbortSignal.any([signal, turn.signal]);
  };
}
