/** @file A workload's revisions, and the way back to one. */

import {h} from '../dom.js';
import {some} from '../format.js';
import {panel, table, time} from '../parts/blocks.js';
import {confirmed} from '../parts/confirm.js';

/** @import {Act} from './workload.js' */
/** @import {Revision, Workload} from '../types.js' */

/**
 * @param {Workload} workload
 * @param {Revision[]} revisions oldest first
 * @param {Act | null} act null if the role may not submit
 * @param {AbortSignal} signal
 */
export function revisionsPanel({name, phase, placements}, revisions, act, signal) {
  /** @param {number} revision */
  async function rollBack(revision) {
    const words = {
      question: `Roll ${name} back to revision ${revision}?`,
      consequence: 'Its content is submitted as a new revision, which goes through the same checks and rollout.',
      action: 'Roll the workload back',
    };
    if (await confirmed(words, signal)) {
      await act?.({done: 'Rolling back', failed: 'Not rolled back'}, ['rollback'], {method: 'POST', query: {revision}});
    }
  }

  return revisions.length > 1 && panel('revisions', 'Revisions', null,
    table('Revisions, newest first', ['Revision', 'Submitted', 'Images', 'Placed in', 'Notes'],
      revisions.map(({revision, createdAt, latest, rollbackTo, manifest}) =>
        h('tr', {key: revision},
          h('th', {scope: 'row'}, revision),
          h('td.short.muted', {}, time(createdAt)),
          h('td', {}, some(imagesOf(manifest))),
          h('td.short', {}, some(placements.filter((each) => each.revision === revision).map((each) => each.cluster))),
          h('td', {}, h('div.buttons', {},
            latest && h('span.tag', {}, 'latest'),
            rollbackTo && h('span.tag.short', {}, `as revision ${rollbackTo}`),
            !latest && act && phase !== 'Deleting' &&
              h('button', {type: 'button', onclick: () => rollBack(revision)}, `Roll back to ${revision}…`)))))
        .reverse()));
}

/**
 * A companion may have any shape, so only strings are taken.
 *
 * @param {any[]} manifest
 * @returns {string[]}
 */
function imagesOf(manifest) {
  const images = manifest
    .flatMap(({spec}) => ((spec?.jobTemplate?.spec ?? spec)?.template?.spec ?? spec)?.containers)
    .map((container) => container?.image);
  return [...new Set(images.filter((image) => typeof image === 'string'))];
}
