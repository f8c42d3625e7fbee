/** @file Follows the end of a workload's log. */

import {workloadPath} from '../api.js';
import {h} from '../dom.js';
import {number} from '../format.js';
import {badge} from '../parts/badge.js';
import {panel} from '../parts/blocks.js';
import {trouble} from '../parts/notices.js';
import {follow} from '../stream.js';
import {throttled} from '../timing.js';

/** @import {Link} from '../stream.js' */
/** @import {Workload} from '../types.js' */

const MOST_LINES = 2000;

/** A terminal's colours and cursor moves, which would show as noise. */
const ESCAPES = /\x1b\[[0-9;?]*[A-Za-z]/g;

export class LogPanel {
  /** @type {{key: number, text: string}[]} */
  #lines = [];
  #received = 0;
  /** @type {Link} */
  #link = {state: 'Connecting'};
  #run = '';
  #pod = '';
  #reading = new AbortController();
  #signal;
  #changed;

  /**
   * @param {AbortSignal} signal
   * @param {() => void} draw
   */
  constructor(signal, draw) {
    this.#signal = signal;
    // The box keeps to the end of the log, unless the reader has scrolled up.
    this.#changed = throttled(() => {
      const box = document.getElementById('log');
      const atEnd = !box || box.scrollHeight - box.scrollTop - box.clientHeight < 8;
      draw();
      if (atEnd) {
        box?.scrollTo(0, box.scrollHeight);
      }
    });
  }

  /**
   * Starts afresh for a new revision, since the stream of the last may have ended.
   *
   * @param {Workload} workload
   */
  follow(workload) {
    const run = `${workload.id} ${workload.revision}`;
    if (run !== this.#run) {
      this.#run = run;
      this.#read(workload, '');
    }
  }

  /** @param {Workload} workload */
  describe(workload) {
    const pods = new Set([this.#pod, ...workload.placements.flatMap(({pods}) => pods.map(({name}) => name))]);
    pods.delete('');
    const {state, problem} = this.#link;
    const onchange = (/** @type {{target: HTMLSelectElement}} */ {target}) => this.#read(workload, target.value);
    return panel('logs', 'Logs',
      h('span.end', {},
        (pods.size > 1 || this.#pod) && h('select', {key: this.#run, 'aria-label': 'Pod', onchange},
          h('option', {value: ''}, 'All pods'),
          [...pods].sort().map((pod) => h('option', {key: pod, value: pod}, pod))),
        badge(state)),
      trouble('Cannot read the log', problem),
      h('div.log', {id: 'log', role: 'log', 'aria-live': 'off', 'aria-label': 'Log lines', tabindex: 0},
        this.#lines.slice(-MOST_LINES).map(({key, text}) => h('div', {key}, text)),
        this.#lines.length === 0 && h('i', {}, state === 'Complete' ? 'The log is empty.' : 'No lines yet.')),
      this.#lines.length >= MOST_LINES && h('p.footnote', {},
        `These are the last ${number(MOST_LINES)} lines. `, h('code', {}, 'fedctl logs'), ' prints all that is kept.'));
  }

  /**
   * @param {Workload} workload
   * @param {string} pod empty for all
   */
  #read(workload, pod) {
    this.#reading.abort();
    this.#reading = new AbortController();
    this.#pod = pod;
    this.#lines = [];
    this.#link = {state: 'Connecting'};
    const signal = AbortSignal.any([this.#signal, this.#reading.signal]);
    follow([...workloadPath(workload), 'logs'], {follow: true, tailLines: MOST_LINES, pod}, signal, {
      event: ({data}) => {
        // Of a line that rewrites itself, as a progress bar does, the last state is shown.
        const text = data.slice(data.lastIndexOf('\n') + 1).replace(ESCAPES, '');
        if (this.#lines.push({key: this.#received++, text}) >= 2 * MOST_LINES) {
          this.#lines = this.#lines.slice(-MOST_LINES);
        }
        this.#changed();
      },
      link: (link) => {
        this.#link = link;
        this.#changed();
      },
      reset: () => {
        this.#lines = [];
      },
    });
  }
}
