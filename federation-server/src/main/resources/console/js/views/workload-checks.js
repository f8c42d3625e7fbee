/** @file A workload's checks, and the answer to an external one. */

import {h} from '../dom.js';
import {badge} from '../parts/badge.js';
import {field, panel, time} from '../parts/blocks.js';

/** @import {Act} from './workload.js' */
/** @import {Check, Workload} from '../types.js' */

/**
 * @param {Workload} workload
 * @param {Act | null} act null if the role may not answer
 */
export function checksPanel(workload, act) {
  const {checks, permit} = workload;
  const open = !workload.finishedAt && workload.phase !== 'Deleting';
  return checks.length > 0 && panel('checks', 'Checks', null,
    permit && h('p.muted', {},
      `Asked about ${permit.cluster}. `,
      permit.roomHeldUntil ? ['Its room there is given back ', time(permit.roomHeldUntil)] : 'No room is held for it',
      ', and it times out ', time(permit.timesOutAt), '.'),
    h('ul.checks', {}, checks.map((check) => h('li', {key: check.name},
      h('div.heading', {},
        h('h3', {}, check.name),
        h('span.tag', {}, check.type),
        check.required && h('span.tag', {}, 'required'),
        h('span.end', {}, badge(check.outcome))),
      check.message && h('p.comment', {}, check.message),
      check.answeredAt && h('p.muted', {}, `Answered by ${check.answeredBy} `, time(check.answeredAt)),
      open && check.type === 'external' && check.outcome === 'Pending' &&
        (act ? answer(check, workload.revision, act) : h('p.muted', {}, 'An approver or an admin can answer it.'))))));
}

/**
 * A new revision gets new controls, so that a key meant for the old one answers nothing. It is no form, so that Enter
 * in the comment answers nothing either.
 *
 * @param {Check} check
 * @param {number} revision
 * @param {Act} act
 */
function answer(check, revision, act) {
  const id = `comment-${check.name}`;
  /** @type {(outcome: string, done: string) => () => void} */
  const send = (outcome, done) => () => {
    const message = /** @type {HTMLInputElement} */ (document.getElementById(id)).value;
    act({done, failed: `Check ${check.name} was not answered`}, ['checks', check.name],
      {method: 'PUT', body: JSON.stringify({revision, outcome, message})});
  };
  return h('div.answer', {key: `revision ${revision}`, role: 'group', 'aria-label': `Answer ${check.name}`},
    field('Comment (optional)', {id, maxlength: 1000}),
    h('button.primary', {type: 'button', onclick: send('Passed', 'Approved')}, `Approve revision ${revision}`),
    h('button.danger', {type: 'button', onclick: send('Failed', 'Rejected')}, 'Reject'));
}
