/** @file Keeps a copy of the workloads that a watch selects. */

import {asProblem, call} from '../api.js';
import {follow} from '../stream.js';

/** @import {Link} from '../stream.js' */
/** @import {Workload} from '../types.js' */

/** @param {{namespace: string, name: string}} workload */
export function keyOf({namespace, name}) {
  return `${namespace}/${name}`;
}

export class WorkloadWatch {
  /** @type {Link} */
  link = {state: 'Connecting'};

  /** False while having no workloads may only mean that they have not come yet. */
  loaded = false;

  /** @type {Map<string, {workload: Workload, createdMillis: number}>} */
  #known = new Map();

  /**
   * @param {{namespace: string, labelSelector: string}} scope
   * @param {AbortSignal} signal
   * @param {() => void} changed
   */
  constructor({namespace, labelSelector}, signal, changed) {
    const path = namespace ? ['namespaces', namespace, 'workloads'] : ['workloads'];
    // A watch does not say where its first listing ends, so a list must say that there is nothing to wait for.
    const probe = () => call(path, {query: {labelSelector, limit: 1}, signal}).then((page) => {
      this.loaded ||= page.items.length === 0;
      changed();
    }, asProblem);
    follow(path, {labelSelector, watch: true}, signal, {
      event: ({type, data}) => {
        const workload = JSON.parse(data);
        if (type === 'workload') {
          this.#known.set(keyOf(workload), {workload, createdMillis: Date.parse(workload.createdAt)});
        } else {
          this.#known.delete(keyOf(workload));
        }
        this.loaded = true;
        changed();
      },
      link: (link) => {
        this.link = link;
        if (link.state === 'Live' && !this.loaded) {
          probe();
        }
        changed();
      },
      reset: () => {
        this.#known.clear();
        this.loaded = false;
      },
    });
  }

  newestFirst() {
    return [...this.#known.values()].sort((a, b) => b.createdMillis - a.createdMillis).map(({workload}) => workload);
  }
}
