/** @file Pauses, repeats and throttles, which all end with their view. */

/**
 * Ends early with the signal.
 *
 * @param {number} millis
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function pause(millis, signal) {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', done);
      resolve();
    };
    const timer = setTimeout(done, signal.aborted ? 0 : millis);
    signal.addEventListener('abort', done);
  });
}

/**
 * Runs the step now, and again after each pause, unless the tab is hidden.
 *
 * @param {number} millis
 * @param {AbortSignal} signal
 * @param {() => Promise<void> | void} step
 */
export async function repeat(millis, signal, step) {
  for (let first = true; !signal.aborted; first = false) {
    if (first || !document.hidden) {
      await step();
    }
    await pause(millis, signal);
  }
}

/**
 * Gathers the calls of each 100 ms into one, so that a flood of events costs few drawings.
 *
 * @param {() => void} step
 */
export function throttled(step) {
  let due = false;
  return () => {
    if (!due) {
      due = true;
      setTimeout(() => {
        due = false;
        step();
      }, 100);
    }
  };
}
