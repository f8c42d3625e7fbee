/** @file What a view says in place of its data, or above it. */

import {h} from '../dom.js';

/** @import {Content} from '../dom.js' */
/** @import {Problem} from '../api.js' */

/** @param {string} doing */
export function loading(doing) {
  return h('p.empty', {key: 'loading', role: 'status'}, `${doing}…`);
}

/**
 * @param {string} title
 * @param {...Content} advice
 */
export function empty(title, ...advice) {
  return h('div.empty', {key: 'empty'}, h('strong', {}, title), h('p', {}, advice));
}

/**
 * For a read, which is repeated while its problem may pass.
 *
 * @param {string} what
 * @param {Problem | undefined} problem
 */
export function trouble(what, problem) {
  return problem && failure(what, problem.passing ? `${problem.message}. Trying again…` : problem.message);
}

/** @param {string} text */
export function warning(text) {
  return h('p.notice.wait', {role: 'status'}, h('strong', {}, 'Warning: '), text);
}

/**
 * @param {string} what
 * @param {string} cause
 */
export function failure(what, cause) {
  return h('p.notice.bad', {role: 'alert'}, h('strong', {}, `${what}: `), cause);
}
