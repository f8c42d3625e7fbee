/** @file How much of each resource clusters have, use and hold. */

import {h} from '../dom.js';
import {amount, amountText} from '../format.js';
import {bar} from './blocks.js';

/** @import {Cluster} from '../types.js' */

/** @typedef {{resource: string, allocatable: number, used: number, held: number}} Capacity `held` is part of `used` */

/** Every node has it and few pods ask for it, so it is shown only while some do. */
const DISK = 'ephemeral-storage';

const TITLES = new Map([['cpu', 'CPU'], ['memory', 'Memory'], ['pods', 'Pods'], [DISK, 'Disk']]);

/**
 * The sums over these clusters.
 *
 * @param {Cluster[]} clusters
 * @returns {Capacity[]}
 */
export function capacities(clusters) {
  return inOrder(clusters.flatMap((each) => Object.keys(each.allocatable)))
    .map((resource) => {
      /** @param {'allocatable' | 'used' | 'held'} part */
      const sum = (part) => clusters.reduce((total, cluster) => total + amount(cluster[part][resource]), 0);
      return {resource, allocatable: sum('allocatable'), used: sum('used'), held: sum('held')};
    })
    .filter((capacity) => capacity.allocatable > 0 && (capacity.resource !== DISK || capacity.used > 0));
}

/**
 * Each once: Kubernetes' own resources, then GPUs and other extended ones by name.
 *
 * @param {string[]} resources
 */
export function inOrder(resources) {
  return [...new Set([...[...TITLES.keys()].filter((own) => resources.includes(own)), ...[...resources].sort()])];
}

/** @param {string} resource */
export function titleOf(resource) {
  return TITLES.get(resource) ?? resource;
}

/** @param {Capacity} capacity */
export function capacityBar({allocatable, used, held}) {
  return bar((used - held) / allocatable, held / allocatable);
}

/** @param {Capacity} capacity */
export function capacityText({resource, allocatable, used, held}) {
  return [
    h('b', {}, amountText(resource, used)),
    ` of ${amountText(resource, allocatable)}`,
    held > 0 && [' ', h('span.short', {}, `(${amountText(resource, held)} held)`)],
  ];
}
