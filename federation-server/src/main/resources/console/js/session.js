/** @file The token, which lives as long as the tab, and what its role may do. */

/** @import {Caller} from './types.js' */

const KEY = 'federation.token';

/** These only decide which buttons are shown. The server has the last word. */
const ROLES = {
  read: ['admin', 'submitter', 'approver', 'viewer'],
  submit: ['admin', 'submitter'],
  approve: ['admin', 'approver'],
  drain: ['admin'],
};

/** @type {(why?: string) => void} */
let ended = () => {};

export function token() {
  return sessionStorage.getItem(KEY);
}

/** @param {string} secret */
export function keepToken(secret) {
  sessionStorage.setItem(KEY, secret);
}

/** @param {string} [why] for the sign-in page, unless the user asked for it */
export function signOut(why) {
  sessionStorage.removeItem(KEY);
  ended(why);
}

/** @param {(why?: string) => void} listener */
export function onSignOut(listener) {
  ended = listener;
}

/**
 * @param {Caller} caller
 * @param {keyof ROLES} action
 */
export function may(caller, action) {
  return ROLES[action].includes(caller.role);
}

/**
 * Empty if the token is for all of them.
 *
 * @param {Caller} caller
 */
export function namespacesOf(caller) {
  return (caller.namespaces ?? []).filter((namespace) => namespace !== '*');
}
