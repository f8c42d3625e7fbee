/** @file The namespaces: each one's weight, and its usage against its quota. */

import {workloadsLink} from '../address.js';
import {asProblem, list} from '../api.js';
import {h} from '../dom.js';
import {count, number} from '../format.js';
import {empty, loading, trouble} from '../parts/notices.js';
import {quotaBars} from '../parts/quota.js';
import {repeat} from '../timing.js';

/** @import {Problem} from '../api.js' */
/** @import {Namespace, Page} from '../types.js' */

/** @param {Page} page */
export function showNamespaces({signal, show}) {
  /** @type {Namespace[] | undefined} */
  let namespaces;
  /** @param {Problem} [problem] */
  const draw = (problem) => show(
    h('div.heading', {}, h('h1', {}, 'Namespaces')),
    h('p.muted', {}, 'What their placed pods request across the fleet. When room is short, shares follow the weights.'),
    trouble(namespaces ? 'This may be out of date' : 'Cannot list the namespaces', problem),
    namespaces ? cards(namespaces) : !problem && loading('Listing the namespaces'));
  draw();
  repeat(2000, signal, async () => {
    try {
      namespaces = await list(['namespaces'], signal);
      draw();
    } catch (failure) {
      draw(asProblem(failure));
    }
  });
}

/** @param {Namespace[]} namespaces */
function cards(namespaces) {
  return namespaces.length === 0
    ? empty('No namespace is in use', 'One shows here once it has work, a quota or a weight.')
    : h('div.cards', {}, namespaces.map(card));
}

/** @param {Namespace} namespace */
function card(namespace) {
  const {name, weight, waiting} = namespace;
  return h('section.panel.card', {key: name, 'aria-label': name},
    h('div.heading', {}, h('h2', {}, name)),
    h('p.muted', {}, `Weight ${number(weight)} · `,
      h('a', {href: workloadsLink({namespace: name})}, `${waiting ? count(waiting, 'workload') : 'nothing'} waiting`)),
    quotaBars(namespace));
}
