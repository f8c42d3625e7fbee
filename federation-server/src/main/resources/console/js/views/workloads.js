/**
 * @file Live workloads. The server applies the namespace and the labels. The other filters are applied here, so that
 * they need no new watch and each phase can show its count.
 */

import {replaceAddress, workloadsLink} from '../address.js';
import {h} from '../dom.js';
import {count, number} from '../format.js';
import {badge} from '../parts/badge.js';
import {empty, loading, trouble} from '../parts/notices.js';
import {repeat, throttled} from '../timing.js';
import {filterForm, phaseButtons, phasesOf, readFilters} from './workload-filters.js';
import {clustersOf, workloadTable} from './workload-table.js';
import {keyOf, WorkloadWatch} from './workload-watch.js';

/** @import {Filters} from './workload-filters.js' */
/** @import {Page, Workload} from '../types.js' */

const PAGE_ROWS = 100;

/**
 * @param {Page} page
 * @param {URLSearchParams} query
 */
export function showWorkloads({signal, show}, query) {
  let filters = readFilters(query);
  let first = 0;
  let watching = new AbortController();
  let watch = startWatch();

  function startWatch() {
    watching.abort();
    watching = new AbortController();
    return new WorkloadWatch(filters, AbortSignal.any([signal, watching.signal]), throttled(draw));
  }

  /** @param {Partial<Filters>} change */
  function filter(change) {
    const before = filters;
    filters = {...filters, ...change};
    first = 0;
    if (filters.namespace !== before.namespace || filters.labelSelector !== before.labelSelector) {
      watch = startWatch();
    }
    // A field that loses the focus as the user leaves must not rewrite the next view's address.
    if (!signal.aborted) {
      replaceAddress(workloadsLink(filters));
    }
    draw();
  }

  function draw() {
    const all = watch.newestFirst();
    const phases = phasesOf(filters);
    const inAnyPhase = all.filter((workload) =>
      workload.name.includes(filters.name.toLowerCase()) &&
      (!filters.cluster || clustersOf(workload).includes(filters.cluster)));
    const matching = inAnyPhase.filter((workload) => phases.length === 0 || phases.includes(workload.phase));
    show(
      h('div.heading', {}, h('h1', {}, 'Workloads'), h('span', {id: 'link', role: 'status'}, badge(watch.link.state))),
      filterForm(filters, all, filter),
      phaseButtons(filters, inAnyPhase, filter),
      trouble(watch.loaded ? 'This may be out of date' : 'Cannot watch the workloads', watch.link.problem),
      watch.loaded
        ? h('div.panel.flush', {tabindex: -1}, matching.length > 0 ? results(matching) : nothing())
        : !watch.link.problem && loading('Listing the workloads'));
  }

  function nothing() {
    return Object.values(filters).some(Boolean)
      ? empty('No workload matches these filters', h('a', {href: workloadsLink()}, 'Clear the filters'))
      : empty('No workloads yet', 'Submit one with ', h('code', {}, 'fedctl apply -f job.yaml'), '.');
  }

  /** @param {Workload[]} matching */
  function results(matching) {
    first = Math.min(first, PAGE_ROWS * Math.floor((matching.length - 1) / PAGE_ROWS));
    const rows = matching.slice(first, first + PAGE_ROWS);
    const end = first + rows.length;
    /** @type {(title: string, to: number, possible: boolean) => import('../dom.js').Content} */
    const turn = (title, to, possible) => h('button', {type: 'button', 'aria-disabled': String(!possible), onclick() {
      first = possible ? to : first;
      draw();
    }}, title);
    return [
      h('div.pager', {}, matching.length <= PAGE_ROWS ? count(matching.length, 'workload') : [
        h('span', {}, `${number(first + 1)}–${number(end)} of ${count(matching.length, 'workload')}`),
        turn('Newer', first - PAGE_ROWS, first > 0),
        turn('Older', end, end < matching.length),
      ]),
      workloadTable(withFocusedRow(rows, matching)),
    ];
  }

  // Keeps the ages current.
  repeat(5000, signal, draw);
}

/**
 * Newer workloads do not push the row that has the focus off the page.
 *
 * @param {Workload[]} rows
 * @param {Workload[]} matching
 */
function withFocusedRow(rows, matching) {
  const key = document.activeElement?.closest('tr')?.dataset.workload;
  const focused = key && matching.find((workload) => keyOf(workload) === key);
  return focused && !rows.includes(focused) ? [...rows, focused] : rows;
}
