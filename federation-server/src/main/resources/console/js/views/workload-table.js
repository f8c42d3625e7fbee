/** @file Workloads, a row each. */

import {workloadLink} from '../address.js';
import {h} from '../dom.js';
import {badge} from '../parts/badge.js';
import {table, time} from '../parts/blocks.js';
import {keyOf} from './workload-watch.js';

/** @import {Workload} from '../types.js' */

/**
 * @param {Workload} workload
 * @returns {string | undefined}
 */
export function clusterOf(workload) {
  return workload.placements[0]?.cluster;
}

/** @param {Workload[]} workloads */
export function workloadTable(workloads) {
  return table('Workloads', ['Name', 'Phase', 'Namespace', 'Cluster', 'Ready', 'Created', 'Why'], workloads.map(row));
}

/** @param {Workload} workload */
function row(workload) {
  const [placement] = workload.placements;
  return h('tr', {key: keyOf(workload), 'data-workload': keyOf(workload)},
    h('th', {scope: 'row'}, h('a', {href: workloadLink(workload)}, workload.name)),
    h('td', {}, badge(workload.phase)),
    h('td.short', {}, workload.namespace),
    h('td.short', {}, clusterOf(workload) ?? '–'),
    h('td.short', {}, placement && !workload.finishedAt ? `${placement.readyReplicas}/${placement.replicas}` : '–'),
    h('td.short.muted', {}, time(workload.createdAt)),
    h('td.clipped.muted', {title: workload.message}, workload.message ?? workload.reason));
}
