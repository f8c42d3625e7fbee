/** @file The console's addresses. All is in the fragment, which a browser never sends to a server. */

import {queryString} from './api.js';

/** @import {Query} from './api.js' */

/** @returns {{path: string[], query: URLSearchParams}} */
export function address() {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return {path: path.split('/').filter(Boolean).map(decode), query: new URLSearchParams(query)};
}

/** Takes the token of a sign-in link out of the address. */
export function takeToken() {
  const secret = /^#token=(.*)$/s.exec(location.hash)?.[1];
  if (secret === undefined) {
    return null;
  }
  replaceAddress('#/');
  return decode(secret);
}

/**
 * Leaves the view as it is, and adds nothing to the tab's history.
 *
 * @param {string} link
 */
export function replaceAddress(link) {
  history.replaceState(null, '', link);
}

/** @param {Query} filters */
export function workloadsLink(filters = {}) {
  return `#/workloads${queryString(filters)}`;
}

/** @param {{namespace: string, name: string}} workload */
export function workloadLink({namespace, name}) {
  return `#/workloads/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}`;
}

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
