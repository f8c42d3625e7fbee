/** @file A state, as a word with a sign and a colour. */

import {h} from '../dom.js';

const SIGNS = {good: '✓', busy: '●', wait: '◐', bad: '✕', idle: '○'};

/** @type {Record<string, keyof SIGNS>} */
const TONES = {
  Ready: 'good', Succeeded: 'good', Passed: 'good', Complete: 'good', Fits: 'good', Chosen: 'good',
  Running: 'busy', Placed: 'busy', Live: 'busy',
  Pending: 'wait', Waiting: 'wait', Reserving: 'wait', Unschedulable: 'wait', OverQuota: 'wait',
  Stale: 'wait', Unknown: 'wait', Reconnecting: 'wait', Leaving: 'wait', 'No more': 'wait',
  Failed: 'bad', Lost: 'bad', Stopped: 'bad', 'Ruled out': 'bad',
  Halted: 'bad', ProgressDeadlineExceeded: 'bad', Invalid: 'bad',
};

/** @param {string} state */
export function toneOf(state) {
  return Object.hasOwn(TONES, state) ? TONES[state] : 'idle';
}

/** @param {string} state */
export function badge(state) {
  const tone = toneOf(state);
  return h('span.badge', {class: tone}, h('span', {'aria-hidden': 'true'}, SIGNS[tone]), state);
}
