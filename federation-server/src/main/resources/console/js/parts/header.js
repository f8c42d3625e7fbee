/** @file The bar at the top of every page. */

import {byId, h} from '../dom.js';
import {fromNow} from '../format.js';
import {namespacesOf, signOut} from '../session.js';

/** @import {Caller} from '../types.js' */

const SECTIONS = [['', 'Fleet'], ['workloads', 'Workloads'], ['namespaces', 'Namespaces'], ['explain', 'Explain']];

/**
 * @param {Caller | null} caller
 * @param {string} current the section that is open
 */
export function header(caller, current) {
  return [
    h('a.skip', {href: '#main', onclick: skip}, 'Skip to content'),
    h('span.brand', {}, h('img', {src: 'icon.svg', alt: '', width: 24, height: 24}), 'Federation'),
    h('nav', {'aria-label': 'Sections'},
      caller && SECTIONS.map(([section, title]) =>
        h('a', {href: `#/${section}`, 'aria-current': section === current && 'page'}, title)),
      h('a', {href: '../api/docs'}, 'API')),
    caller && h('div.account', {},
      h('span.subject', {title: details(caller)}, caller.subject),
      h('span.tag', {}, caller.role),
      h('button', {type: 'button', onclick: () => signOut()}, 'Sign out')),
  ];
}

/** @param {Caller} caller */
function details(caller) {
  const expiry = caller.expiresAt ? `, expires ${fromNow(caller.expiresAt)}` : '';
  return `${caller.subject}: ${namespacesOf(caller).join(', ') || 'all namespaces'}${expiry}`;
}

/**
 * The fragment names the view, so the link must not change it.
 *
 * @param {Event} event
 */
function skip(event) {
  event.preventDefault();
  byId('main').focus();
}
