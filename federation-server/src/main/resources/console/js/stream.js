/** @file Follows server-sent events through `fetch`, since `EventSource` cannot send a token in a header. */

import {asProblem, send, unreachable} from './api.js';
import {pause} from './timing.js';

/** @import {Problem, Query} from './api.js' */

const FIRST_RETRY_MILLIS = 500;
const LONGEST_RETRY_MILLIS = 10_000;

/** A stream that lasted this long was working, and a load balancer has probably cut it. */
const HEALTHY_MILLIS = 1_000;

/** The server sends a comment every 15 s. */
const SILENCE_MILLIS = 45_000;

/** @typedef {{id?: string, type: string, data: string}} StreamEvent */

/** @typedef {{state: 'Connecting' | 'Live' | 'Reconnecting' | 'Complete' | 'Stopped', problem?: Problem}} Link */

/**
 * @typedef {object} Listener
 * @property {(event: StreamEvent) => void} event
 * @property {(link: Link) => void} link
 * @property {() => void} reset the server cannot resume, so everything will come again
 */

/**
 * After a break it resumes from the last event. It stops at an `end` event, a lasting refusal, or the signal.
 *
 * @param {string[]} path
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {Listener} listener
 */
export async function follow(path, query, signal, listener) {
  let lastId = '';
  let retryMillis = FIRST_RETRY_MILLIS;
  while (!signal.aborted) {
    let liveSince = Infinity;
    try {
      const headers = {Accept: 'text/event-stream', ...(lastId && {'Last-Event-ID': lastId})};
      const response = await send(path, {query, headers, signal});
      listener.link({state: 'Live'});
      liveSince = performance.now();
      for await (const event of events(response)) {
        if (signal.aborted) {
          return;
        }
        if (event.type === 'end') {
          return listener.link({state: 'Complete'});
        }
        retryMillis = FIRST_RETRY_MILLIS;
        lastId = event.id ?? lastId;
        if (event.type !== 'bookmark') {
          listener.event(event);
        }
      }
      unreachable();
    } catch (failure) {
      const problem = asProblem(failure);
      if (signal.aborted) {
        return;
      }
      if (performance.now() - liveSince >= HEALTHY_MILLIS) {
        retryMillis = FIRST_RETRY_MILLIS;
        continue;
      }
      if (problem.status === 410 && lastId) {
        lastId = '';
        listener.reset();
      } else if (problem.passing) {
        listener.link({state: 'Reconnecting', problem});
      } else {
        return listener.link({state: 'Stopped', problem});
      }
    }
    await pause(retryMillis, signal);
    retryMillis = Math.min(2 * retryMillis, LONGEST_RETRY_MILLIS);
  }
}

/**
 * Ends when the stream does, or falls silent.
 *
 * @param {Response} response
 * @returns {AsyncGenerator<StreamEvent>}
 */
async function* events(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (;;) {
    const watchdog = setTimeout(() => reader.cancel(), SILENCE_MILLIS);
    const {done, value} = await reader.read().catch(unreachable).finally(() => clearTimeout(watchdog));
    if (done) {
      return;
    }
    const blocks = (rest + value).split('\n\n');
    rest = blocks.pop() ?? '';
    yield* blocks.flatMap(parse);
  }
}

/**
 * @param {string} block
 * @returns {StreamEvent[]} none for a comment, and a `bookmark` for an id alone
 */
function parse(block) {
  const lines = block.split('\n');
  /** @param {string} field */
  const values = (field) =>
    lines.filter((line) => line.startsWith(`${field}:`)).map((line) => line.slice(field.length + 1).replace(/^ /, ''));
  const data = values('data');
  const [id] = values('id');
  const type = data.length ? (values('event')[0] ?? 'message') : 'bookmark';
  return data.length || id ? [{id, type, data: data.join('\n')}] : [];
}
