/** @file Calls the public API with the session's token. */

import {signOut, token} from './session.js';

const BASE = new URL('../api/v1/', document.baseURI);

/** A refusal, with the cause that the server named; or, with status 0, no reply at all. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  /** Whether the same request may work later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query empty values are left out */

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {Query} [query]
 * @property {string} [body]
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 */

/** @param {Query} query */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : '';
}

/** @param {{namespace: string, name: string}} workload */
export function workloadPath({namespace, name}) {
  return ['namespaces', namespace, 'workloads', name];
}

/**
 * A 401 also ends the session.
 *
 * @param {string[]} path its segments
 * @param {Options} options
 * @returns {Promise<Response>}
 * @throws {Problem}
 */
export async function send(path, {query = {}, headers, ...options} = {}) {
  const url = new URL(path.map(encodeURIComponent).join('/') + queryString(query), BASE);
  const secret = token();
  const response = await fetch(url, {
    ...options,
    cache: 'no-store',
    headers: {...headers, Authorization: `Bearer ${secret}`},
  }).catch(unreachable);
  if (response.ok) {
    return response;
  }
  const body = await response.json().catch(() => null);
  const problem = new Problem(response.status, body?.detail ?? `the server answered with status ${response.status}`);
  if (problem.status === 401 && token() === secret) {
    signOut(problem.message);
  }
  throw problem;
}

/**
 * @param {string[]} path
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function call(path, options) {
  return (await send(path, options)).json().catch(unreachable);
}

/**
 * Every item of a list, over all its pages.
 *
 * @param {string[]} path
 * @param {AbortSignal} signal
 * @returns {Promise<any[]>}
 */
export async function list(path, signal) {
  const items = [];
  let next;
  do {
    const page = await call(path, {query: {continue: next}, signal});
    items.push(...page.items);
    next = page.continue;
  } while (next);
  return items;
}

/** @returns {never} */
export function unreachable() {
  throw new Problem(0, 'the server cannot be reached');
}

/**
 * Lets a fault of the console's own go on to the browser's log.
 *
 * @param {unknown} failure
 */
export function asProblem(failure) {
  if (failure instanceof Problem) {
    return failure;
  }
  throw failure;
}
