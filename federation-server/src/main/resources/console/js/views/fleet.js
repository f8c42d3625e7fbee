/** @file The fleet: its totals, and each cluster's state and capacity. */

import {workloadsLink} from '../address.js';
import {asProblem, list} from '../api.js';
import {h} from '../dom.js';
import {amount, amountText, count} from '../format.js';
import {badge, toneOf} from '../parts/badge.js';
import {bar, labelTexts, tags, time} from '../parts/blocks.js';
import {capacities, capacityBar, capacityText, inOrder, titleOf} from '../parts/capacity.js';
import {empty, loading, trouble} from '../parts/notices.js';
import {may} from '../session.js';
import {repeat} from '../timing.js';
import {Drains} from './fleet-drain.js';

/** @import {Problem} from '../api.js' */
/** @import {Cluster, NodePool, Page} from '../types.js' */

const SIMULATED = 'federation.dev/simulated';
const LABELS_SHOWN_OTHERWISE = ['federation.dev/cluster', SIMULATED];

/** @param {Page} page */
export function showFleet({caller, signal, show}) {
  /** @type {Cluster[] | undefined} */
  let clusters;
  /** @type {Problem | undefined} */
  let problem;
  const drains = may(caller, 'drain') ? new Drains(signal, () => draw()) : null;
  const draw = () => show(
    h('div.heading', {}, h('h1', {}, 'Fleet'), Boolean(clusters?.length) && legend()),
    trouble(clusters ? 'This may be out of date' : 'Cannot list the clusters', problem),
    drains?.describe(),
    clusters ? fleet(clusters, drains) : !problem && loading('Listing the clusters'));
  draw();
  repeat(2000, signal, async () => {
    try {
      clusters = await list(['clusters'], signal);
      problem = undefined;
    } catch (failure) {
      problem = asProblem(failure);
    }
    draw();
  });
}

function legend() {
  return h('p.legend', {},
    h('span', {}, bar(1), 'Requested by bound pods'),
    h('span', {}, bar(0, 1), 'Held for pods to come'));
}

/**
 * @param {Cluster[]} clusters
 * @param {Drains | null} drains
 */
function fleet(clusters, drains) {
  if (clusters.length === 0) {
    return empty('No cluster is registered', 'An admin adds one with ', h('code', {}, 'fedctl cluster join NAME'), '.');
  }
  const ready = clusters.filter((cluster) => cluster.state === 'Ready');
  return [
    h('dl.totals', {'aria-label': 'Totals of the ready clusters'},
      h('div', {}, h('dt', {}, 'Clusters ready'),
        h('dd.figure', {}, `${ready.length} of ${clusters.length}`),
        h('dd.muted', {}, `with ${count(ready.reduce((sum, cluster) => sum + cluster.nodes, 0), 'node')}`)),
      capacities(ready).map((total) => h('div', {key: total.resource}, h('dt', {}, titleOf(total.resource)),
        h('dd.figure', {}, `${Math.round((100 * total.used) / total.allocatable)}%`),
        h('dd.muted', {}, capacityText(total))))),
    h('div.cards', {}, clusters.map((cluster) => card(cluster, drains))),
  ];
}

/**
 * @param {Cluster} cluster
 * @param {Drains | null} drains null if the role may not drain
 */
function card(cluster, drains) {
  const labels = Object.entries(cluster.labels).filter(([key]) => !LABELS_SHOWN_OTHERWISE.includes(key));
  return h('section.panel.card', {key: cluster.name, tabindex: -1, 'aria-label': cluster.name},
    h('div.heading', {},
      h('h2', {}, cluster.name),
      cluster.labels[SIMULATED] === 'true' && h('span.tag', {}, 'simulated'),
      h('span.end', {}, cluster.cordoned && badge('Cordoned'), badge(cluster.state))),
    h('p.muted', {},
      count(cluster.nodes, 'node'), ' · ',
      h('a', {href: workloadsLink({cluster: cluster.name})}, count(cluster.workloads, 'workload')),
      cluster.weight !== 1 && ` · weight ${cluster.weight}`,
      cluster.kubernetesVersion && ` · Kubernetes ${cluster.kubernetesVersion}`),
    cluster.state !== 'Ready' && h('p.notice', {class: toneOf(cluster.state)},
      cluster.message, cluster.lastSeen && ['. Last seen ', time(cluster.lastSeen)]),
    h('dl.capacities', {}, capacities([cluster]).map((capacity) =>
      h('div', {key: capacity.resource},
        h('dt', {}, titleOf(capacity.resource)),
        h('dd.muted', {}, capacityText(capacity)),
        h('dd', {}, capacityBar(capacity))))),
    cluster.scalableNodes.map(pool),
    tags([
      ...labelTexts(Object.fromEntries(labels)),
      ...cluster.taints.map(({key, value, effect}) => `taint ${key}${value && `=${value}`}:${effect}`),
    ]),
    drains?.buttons(cluster));
}

/** @param {NodePool} pool */
function pool({name, allocatable, count: most, readyWithin}) {
  const shape = inOrder(Object.keys(allocatable))
    .map((resource) => `${titleOf(resource)} ${amountText(resource, amount(allocatable[resource]))}`);
  return h('p.muted', {key: name},
    h('b', {}, `Pool ${name}`),
    ` scales up to ${count(most, 'node')}, each within ${readyWithin}: ${shape.join(', ')}`);
}
