/** @file Where a workload is, and its pods there. */

import {workloadsLink} from '../address.js';
import {h} from '../dom.js';
import {badge} from '../parts/badge.js';
import {panel, table, time} from '../parts/blocks.js';

/** @import {Placement, Workload} from '../types.js' */

const WHY_LEAVING = new Map([
  ['Lost', 'since its cluster is lost'],
  ['Drained', 'since its cluster is drained'],
  ['Displaced', 'since the latest revision has no use for its cluster'],
]);

/** @param {Workload} workload */
export function podsPanel({placements, finishedAt}) {
  return panel('pods', 'Placement and pods', null, placements.length > 0
    ? placements.map((placement) => inCluster(placement, Boolean(finishedAt)))
    : h('p.muted', {}, finishedAt ? 'It ended without a cluster.' : 'It has no cluster yet, and so no pods.'));
}

/**
 * @param {Placement} placement
 * @param {boolean} finished
 */
function inCluster({cluster, attempt, revision, replicas, readyReplicas, lastSeen, leaving, pods}, finished) {
  return h('div.placement', {key: `${cluster} ${attempt}`},
    h('p.muted', {},
      h('a', {href: workloadsLink({cluster})}, cluster),
      ` · revision ${revision}, attempt ${attempt}`,
      !finished && ` · ${readyReplicas} of ${replicas} ready`,
      lastSeen && [' · last seen ', time(lastSeen)],
      leaving && [' · ', badge('Leaving'), ` ${WHY_LEAVING.get(leaving) ?? leaving}`]),
    pods.length === 0
      ? h('p.muted', {}, 'Its cluster has reported no pod.')
      : table(`Pods in ${cluster}`, ['Pod', 'Phase', 'Node', 'Exit code', 'Reason'], pods.map((pod) =>
        h('tr', {key: pod.name},
          h('th', {scope: 'row'}, pod.name),
          h('td', {}, badge(pod.phase)),
          h('td', {}, pod.node ?? '–'),
          h('td', {}, pod.exitCode ?? '–'),
          h('td', {}, pod.reason ?? '–')))));
}
