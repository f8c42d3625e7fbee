/** @file Cancelling and deleting a workload. */

import {h} from '../dom.js';
import {confirmed} from '../parts/confirm.js';

/** @import {Act} from './workload.js' */
/** @import {Workload} from '../types.js' */

/**
 * @param {Workload} workload as it is shown, so that a revision that comes meanwhile is not the one cancelled
 * @param {Act} act
 * @param {AbortSignal} signal
 */
export function actionButtons(workload, act, signal) {
  const {name, revision} = workload;

  async function cancel() {
    const words = {
      question: `Cancel revision ${revision} of ${name}?`,
      consequence: 'Its pods are stopped, and its logs are kept. A revision that it has not replaced yet runs on.',
      action: 'Cancel the workload',
    };
    if (await confirmed(words, signal)) {
      await act({done: 'Cancelled', failed: 'Not cancelled'}, ['cancel'], {method: 'POST', query: {revision}});
    }
  }

  async function remove() {
    const words = {
      question: `Delete ${name}?`,
      consequence: 'Its objects, but not its claims, are removed from every cluster. Its logs and timeline go too.',
      action: 'Delete the workload',
    };
    if (await confirmed(words, signal)) {
      await act({done: 'Deleting', failed: 'Not deleted'}, [], {method: 'DELETE'});
    }
  }

  return workload.phase !== 'Deleting' && h('div.buttons.end', {},
    canBeCancelled(workload) && h('button', {type: 'button', onclick: cancel}, 'Cancel…'),
    h('button.danger', {type: 'button', onclick: remove}, 'Delete…'));
}

/**
 * A workload fails with its first Job, and the rest of that revision runs on.
 *
 * @param {Workload} workload
 */
function canBeCancelled({finishedAt, placements, revision}) {
  return !finishedAt || placements.some((placement) =>
    placement.revision === revision && placement.pods.some((pod) => ['Pending', 'Running'].includes(pod.phase)));
}
