/** @file Draining a cluster and uncordoning it, and what the last drain came to. */

import {workloadLink} from '../address.js';
import {asProblem, call} from '../api.js';
import {byId, h} from '../dom.js';
import {panel, table, time} from '../parts/blocks.js';
import {confirmed} from '../parts/confirm.js';
import {failure} from '../parts/notices.js';

/** @import {Content} from '../dom.js' */
/** @import {Cluster, Drain, DrainEntry} from '../types.js' */

export class Drains {
  /** @type {() => Content} */
  #outcome = () => null;
  #signal;
  #draw;

  /**
   * @param {AbortSignal} signal
   * @param {() => void} draw
   */
  constructor(signal, draw) {
    this.#signal = signal;
    this.#draw = draw;
  }

  describe() {
    return this.#outcome();
  }

  /** @param {Cluster} cluster */
  buttons({name, cordoned}) {
    return h('div.buttons', {},
      h('button', {type: 'button', 'aria-label': `Drain ${name}`, onclick: () => this.#confirm(name)}, 'Drain…'),
      cordoned && h('button', {type: 'button', 'aria-label': `Uncordon ${name}`, onclick: () => this.#uncordon(name)},
        'Uncordon'));
  }

  /** @param {string} name */
  async #confirm(name) {
    const words = {
      question: `Drain ${name}?`,
      consequence: 'It is cordoned, and each service that can move goes once its new copy is available. ' +
        'Pods and Jobs are left to finish. Nothing moves back.',
      action: 'Drain the cluster',
    };
    if (await confirmed(words, this.#signal)) {
      await this.#drain(name);
    }
  }

  /** @param {string} name */
  async #drain(name) {
    try {
      const drain = await call(['clusters', name, 'drain'], {method: 'POST'});
      const at = new Date().toISOString();
      this.#show(() => this.#report(drain, at));
      if (!this.#signal.aborted) {
        byId('drain').focus();
      }
    } catch (cause) {
      this.#refused(`${name} was not drained`, cause);
    }
  }

  /** @param {string} name */
  async #uncordon(name) {
    try {
      await call(['clusters', name], {method: 'PUT', body: JSON.stringify({cordoned: false})});
      this.#show(() => null);
    } catch (cause) {
      this.#refused(`${name} was not uncordoned`, cause);
    }
  }

  /**
   * @param {string} what
   * @param {unknown} cause
   */
  #refused(what, cause) {
    const {message} = asProblem(cause);
    this.#show(() => failure(what, message));
    scrollTo(0, 0);
  }

  /** @param {() => Content} outcome */
  #show(outcome) {
    this.#outcome = outcome;
    this.#draw();
  }

  /**
   * It is not asked again by itself, since that would undo another admin's uncordoning.
   *
   * @param {Drain} drain
   * @param {string} at
   */
  #report({name, moving, staying}, at) {
    const rows = [...moving.map((entry) => row(entry, 'Moves')), ...staying.map((entry) => row(entry, 'Stays'))];
    return panel('drain', `Draining ${name}`,
      [
        h('span.muted', {}, `${moving.length} moving, ${staying.length} staying, as of `, time(at)),
        h('span.end', {},
          h('button', {type: 'button', onclick: () => this.#drain(name)}, 'See what is left'),
          h('button', {type: 'button', onclick: () => this.#show(() => null)}, 'Close')),
      ],
      rows.length > 0
        ? table(`Workloads in ${name}`, ['Workload', 'Moves or stays', 'Details'], rows)
        : h('p.muted', {}, 'No workload is left there.'));
  }
}

/**
 * @param {DrainEntry} entry
 * @param {string} fate
 */
function row(entry, fate) {
  const key = `${entry.namespace}/${entry.name}`;
  return h('tr', {key},
    h('th', {scope: 'row'}, h('a', {href: workloadLink(entry)}, key)),
    h('td.short', {}, fate),
    h('td.muted', {}, entry.message));
}
