/** @file Asks before something that cannot be undone. */

import {h, render} from '../dom.js';

/**
 * The safe answer has the focus. Afterwards the browser gives that back to where it was.
 *
 * @param {{question: string, consequence: string, action: string}} words
 * @param {AbortSignal} signal takes the question back
 * @returns {Promise<boolean>}
 */
export function confirmed({question, consequence, action}, signal) {
  const dialog = document.createElement('dialog');
  dialog.setAttribute('aria-labelledby', 'question');
  dialog.setAttribute('aria-describedby', 'consequence');
  render(dialog, [
    h('h2', {id: 'question'}, question),
    h('p', {id: 'consequence'}, consequence),
    h('div.buttons', {},
      h('button', {type: 'button', onclick: () => dialog.close()}, 'Keep it'),
      h('button.danger', {type: 'button', onclick: () => dialog.close('yes')}, action)),
  ]);
  document.body.append(dialog);
  dialog.showModal();
  signal.addEventListener('abort', () => dialog.close(), {once: true});
  return new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(dialog.returnValue === 'yes');
  }));
}
