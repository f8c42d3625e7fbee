/** @file Where a pasted manifest would go, and why not elsewhere. */

import {asProblem, call, list} from '../api.js';
import {announce, byId, h} from '../dom.js';
import {field, panel, submitted} from '../parts/blocks.js';
import {empty, failure, loading, warning} from '../parts/notices.js';
import {verdicts} from '../parts/verdicts.js';
import {may, namespacesOf} from '../session.js';

/** @import {Content} from '../dom.js' */
/** @import {Cluster, Explanation, Page} from '../types.js' */

const EXAMPLE = `apiVersion: v1
kind: Pod
metadata: {name: train}
spec:
  containers:
    - name: main
      image: busybox
      resources: {limits: {nvidia.com/gpu: 1}}`;

/** @param {Page} page */
export function showExplain({caller, signal, show}) {
  const heading = h('div.heading', {}, h('h1', {}, 'Explain a manifest'));
  if (!may(caller, 'submit')) {
    return show(heading, empty(
      `This needs the role submitter or admin, and yours is ${caller.role}`,
      'The page of a workload that has no room shows the same picture to every role.'));
  }
  let asked = 0;

  /** @param {Record<string, string>} fields */
  async function ask({namespace, clusterSelector, manifest}) {
    const mine = ++asked;
    draw(loading('Asking each cluster'));
    const options = {method: 'POST', query: {clusterSelector}, body: manifest, signal};
    const result = await Promise
      .all([call(['namespaces', namespace.trim(), 'explain'], options), list(['clusters'], signal)])
      .then((answers) => answer(...answers), (cause) => failure('Cannot explain this', asProblem(cause).message));
    if (mine === asked && !signal.aborted) {
      draw(result);
      byId('result').scrollIntoView({block: 'nearest'});
    }
  }

  /** @param {Content} result */
  function draw(result) {
    show(
      heading,
      h('p.muted', {}, 'See where it would go now, and why not elsewhere. Nothing is submitted.'),
      h('form.panel', {onsubmit: submitted(ask)},
        h('label.field', {}, h('span', {}, 'Manifest, in YAML or JSON'),
          h('textarea', {name: 'manifest', rows: 10, required: true, spellcheck: 'false', placeholder: EXAMPLE})),
        h('div.answer', {},
          field('Namespace', {name: 'namespace', required: true, value: namespacesOf(caller)[0] ?? 'default'}),
          field('Cluster selector (optional)', {name: 'clusterSelector', placeholder: 'env=prod'}),
          h('button.primary', {}, 'Explain'))),
      h('div', {id: 'result'}, result));
  }

  draw(null);
}

/**
 * @param {Explanation} explanation
 * @param {Cluster[]} clusters
 */
function answer(explanation, clusters) {
  const {chosen, message, warnings} = explanation;
  const title = chosen.length > 0 ? `It would go to ${chosen.join(', ')}` : 'It would wait';
  announce(title);
  return panel('why', title, null,
    message && h('p.muted', {}, message),
    warnings.map(warning),
    verdicts(explanation, clusters));
}
