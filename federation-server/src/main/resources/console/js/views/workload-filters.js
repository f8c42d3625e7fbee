/** @file The filters of the list of workloads, and their controls. */

import {h} from '../dom.js';
import {number} from '../format.js';
import {toneOf} from '../parts/badge.js';
import {field} from '../parts/blocks.js';
import {clustersOf} from './workload-table.js';

/** @import {Workload} from '../types.js' */

/** @typedef {{name: string, namespace: string, cluster: string, labelSelector: string, phase: string}} Filters */
/** @typedef {(change: Partial<Filters>) => void} Change */

const PHASES = ['Pending', 'Waiting', 'Reserving', 'Placed', 'Running', 'Succeeded', 'Failed', 'Unknown', 'Deleting'];

/**
 * @param {URLSearchParams} query
 * @returns {Filters}
 */
export function readFilters(query) {
  /** @param {string} name */
  const read = (name) => query.get(name) ?? '';
  return {
    name: read('name'),
    namespace: read('namespace'),
    cluster: read('cluster'),
    labelSelector: read('labelSelector'),
    phase: read('phase'),
  };
}

/** @param {Filters} filters */
export function phasesOf(filters) {
  return filters.phase.split(',').filter((phase) => PHASES.includes(phase));
}

/**
 * A part of a name means something, so that filter applies at each key. The others wait for Enter or Tab.
 *
 * @param {Filters} filters
 * @param {Workload[]} workloads for suggestions
 * @param {Change} change
 */
export function filterForm(filters, workloads, change) {
  /** @param {keyof Filters} name */
  const bound = (name, event = 'onchange') => ({
    name,
    value: filters[name],
    [event]: (/** @type {{target: HTMLInputElement}} */ {target}) => change({[name]: target.value.trim()}),
  });
  return h('div.fields', {role: 'search'},
    field('Name', {...bound('name', 'oninput'), type: 'search', placeholder: 'Any part of it'}),
    field('Namespace', {...bound('namespace'), list: 'namespaces', placeholder: 'All'}),
    field('Cluster', {...bound('cluster'), list: 'clusters', placeholder: 'All'}),
    field('Labels', {...bound('labelSelector'), placeholder: 'team=web,tier!=test'}),
    suggestions('namespaces', workloads.map((workload) => workload.namespace)),
    suggestions('clusters', workloads.flatMap(clustersOf)));
}

/**
 * @param {Filters} filters
 * @param {Workload[]} workloads to count
 * @param {Change} change
 */
export function phaseButtons(filters, workloads, change) {
  const chosen = phasesOf(filters);
  return h('div.phases', {role: 'group', 'aria-label': 'Phases'}, PHASES.map((phase) => {
    const total = workloads.filter((workload) => workload.phase === phase).length;
    const toggled = PHASES.filter((other) => chosen.includes(other) !== (other === phase));
    return h('button', {
      type: 'button',
      class: total > 0 ? toneOf(phase) : 'idle',
      'aria-pressed': String(chosen.includes(phase)),
      onclick: () => change({phase: toggled.join(',')}),
    }, phase, ' ', h('b', {}, number(total)));
  }));
}

/**
 * @param {string} id
 * @param {string[]} values
 */
function suggestions(id, values) {
  return h('datalist', {id}, [...new Set(values)].sort().map((value) => h('option', {key: value, value})));
}
