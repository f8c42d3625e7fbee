/** @file What a namespace uses, against its quota where it has one. */

import {h} from '../dom.js';
import {amount, amountText} from '../format.js';
import {bar} from './blocks.js';
import {capacityText, inOrder, titleOf} from './capacity.js';

/** @import {Namespace} from '../types.js' */

/** @param {Namespace} namespace */
export function quotaBars({quota, usage}) {
  const resources = inOrder(Object.keys(usage));
  if (resources.length === 0) {
    return h('p.muted', {}, 'It has no quota, and uses nothing.');
  }
  return h('dl.capacities', {}, resources.map((resource) =>
    h('div', {key: resource},
      h('dt', {}, titleOf(resource)),
      Object.hasOwn(quota, resource)
        ? limited(resource, amount(usage[resource]), amount(quota[resource]))
        : [h('dd.muted', {}, h('b', {}, amountText(resource, amount(usage[resource]))), ', no quota'), h('dd')])));
}

/**
 * @param {string} resource
 * @param {number} used
 * @param {number} quota
 */
function limited(resource, used, quota) {
  const over = used > quota;
  return [
    h('dd.muted', {}, capacityText({resource, allocatable: quota, used, held: 0}), over && ', over its quota'),
    h('dd', {class: over && 'over'}, bar(used && used / quota)),
  ];
}
