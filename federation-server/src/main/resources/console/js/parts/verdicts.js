/** @file An explanation as a picture: a row for each cluster, and a column for each filter that objected. */

import {h} from '../dom.js';
import {count, number} from '../format.js';
import {badge} from './badge.js';
import {bar, scroller} from './blocks.js';
import {empty} from './notices.js';

/** @import {Cluster, Explanation, Reason, Verdict} from '../types.js' */

/** @typedef {{filter: string, ofNodes: boolean}} Column */

/**
 * @param {Explanation} explanation
 * @param {Cluster[]} clusters for their numbers of nodes
 */
export function verdicts(explanation, clusters) {
  if (explanation.clusters.length === 0) {
    return empty('No cluster is registered', 'Nothing can be placed until one has joined.');
  }
  const reasons = explanation.clusters.flatMap(reasonsOf);
  const groups = [false, true].map((ofNodes) =>
    [...new Set(reasons.filter((reason) => reason.nodes > 0 === ofNodes).map((reason) => reason.filter))]
      .map((filter) => ({filter, ofNodes})));
  const columns = groups.flat();
  const width = `${75 / columns.length}%`;
  const nodes = new Map(clusters.map((cluster) => [cluster.name, cluster.nodes]));
  return [
    scroller('Clusters by filter', h('table.verdicts', {},
      h('thead', {},
        h('tr', {},
          h('th', {scope: 'col', rowspan: 2}, 'Cluster'),
          groups.map((group, index) => group.length > 0 &&
            h('th.group', {scope: 'col', colspan: group.length}, index ? 'Node by node' : 'The whole cluster')),
          h('th', {scope: 'col', rowspan: 2}, 'Verdict')),
        h('tr', {}, columns.map(({filter}) => h('th.filter', {scope: 'col', style: {width}}, filter)))),
      h('tbody', {}, explanation.clusters.map((verdict) =>
        h('tr', {key: verdict.name},
          h('th', {scope: 'row'}, verdict.name),
          columns.map((column) => cell(verdict, column, nodes.get(verdict.name) ?? 0)),
          outcome(verdict, explanation.chosen.includes(verdict.name))))))),
    columns.length > 0 && h('p.footnote', {},
      'Only filters that objected are shown. A cluster or node counts under the first filter that it fails.'),
  ];
}

/** @param {Verdict} verdict */
function reasonsOf(verdict) {
  return [...verdict.reasons, ...(verdict.excluded ?? [])];
}

/**
 * @param {Verdict} verdict
 * @param {Column} column
 * @param {number} nodes
 */
function cell(verdict, {filter, ofNodes}, nodes) {
  const reasons = reasonsOf(verdict).filter((reason) => reason.filter === filter && reason.nodes > 0 === ofNodes);
  if (reasons.length > 0) {
    return h('td.objection', {class: verdict.fits ? 'wait' : 'bad'}, reasons.map((reason) => objection(reason, nodes)));
  }
  const cutShort = !verdict.fits && verdict.reasons.every((reason) => reason.nodes === 0);
  const [sign, meaning] = cutShort ? ['–', 'No verdict'] : ['✓', 'No objection'];
  return h('td.quiet', {class: !cutShort && 'good', title: meaning},
    h('span', {'aria-hidden': 'true'}, sign), h('span.unseen', {}, meaning));
}

/**
 * @param {Reason} reason
 * @param {number} nodes the cluster's, which were counted at another moment
 */
function objection(reason, nodes) {
  const all = Math.max(nodes, reason.nodes);
  return h('div', {},
    h('p', {}, h('b', {'aria-hidden': 'true'}, '✕ '), reason.message),
    reason.nodes > 0 && [
      h('b.short', {}, `${number(reason.nodes)} of ${count(all, 'node')}`),
      bar(reason.nodes / all),
    ]);
}

/**
 * @param {Verdict} verdict
 * @param {boolean} chosen
 */
function outcome(verdict, chosen) {
  return h('td', {},
    badge(chosen ? 'Chosen' : verdict.fits ? 'Fits' : verdict.replicas ? 'No more' : 'Ruled out'),
    verdict.replicas !== undefined && h('p.short', {}, `Share: ${count(verdict.replicas, 'replica')}`),
    verdict.pod && h('p.muted', {}, `For ${verdict.pod}`),
    verdict.unchecked.map((what) => h('p.muted', {}, `Not checked: ${what}`)));
}
