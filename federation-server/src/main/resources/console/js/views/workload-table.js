/** @file Workloads, a row each. */

import {workloadLink} from '../address.js';
import {h} from '../dom.js';
import {some} from '../format.js';
import {badge} from '../parts/badge.js';
import {table, time} from '../parts/blocks.js';
import {keyOf} from './workload-watch.js';

/** @import {Workload} from '../types.js' */

/** @param {Workload} workload */
export function clustersOf(workload) {
  return workload.placements.map((placement) => placement.cluster);
}

/** @param {Workload[]} workloads */
export function workloadTable(workloads) {
  return table('Workloads', ['Name', 'Phase', 'Namespace', 'Clusters', 'Ready', 'Created', 'Why'], workloads.map(row));
}

/** @param {Workload} workload */
function row(workload) {
  const {placements, replicas, readyReplicas, reason, message} = workload;
  const clusters = placements.map(({cluster, leaving}) => leaving ? `${cluster} (leaving)` : cluster).sort();
  // Of a workload that runs, only the reason tells a rollout that goes on from one that has halted.
  const why = workload.phase === 'Running' && reason && message ? `${reason}: ${message}` : message ?? reason;
  return h('tr', {key: keyOf(workload), 'data-workload': keyOf(workload)},
    h('th', {scope: 'row'}, h('a', {href: workloadLink(workload)}, workload.name)),
    h('td', {}, badge(workload.phase)),
    h('td.short', {}, workload.namespace),
    h('td.short', {title: clusters.join(', ')}, some(clusters)),
    h('td.short', {}, placements.length > 0 && !workload.finishedAt ? `${readyReplicas}/${replicas}` : '–'),
    h('td.short.muted', {}, time(workload.createdAt)),
    h('td.clipped.muted', {title: why}, why));
}
