/** @file Asks for a token. */

import {h} from '../dom.js';
import {field, submitted} from '../parts/blocks.js';
import {failure} from '../parts/notices.js';

/**
 * @param {string | undefined} why the last token was given up
 * @param {(token: string) => void} signIn
 */
export function signInForm(why, signIn) {
  return h('form.panel.sign-in', {onsubmit: submitted(({token}) => signIn(token.trim()))},
    h('h1', {}, 'Sign in'),
    h('p.muted', {}, 'Paste a token with the role viewer, approver, submitter or admin. It is kept for this tab only.'),
    why && failure('Not signed in', why),
    field('Token', {id: 'token', name: 'token', type: 'password', required: true}),
    h('button.primary', {}, 'Sign in'));
}
