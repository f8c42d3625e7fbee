/** @file One workload. It is read again and again, since a watch has neither its events nor its explanation. */

import {workloadsLink} from '../address.js';
import {asProblem, call, list, workloadPath} from '../api.js';
import {announce, h} from '../dom.js';
import {badge, toneOf} from '../parts/badge.js';
import {labelTexts, panel, tags, time} from '../parts/blocks.js';
import {empty, failure, loading, trouble, warning} from '../parts/notices.js';
import {quotaBars} from '../parts/quota.js';
import {verdicts} from '../parts/verdicts.js';
import {may} from '../session.js';
import {repeat} from '../timing.js';
import {actionButtons} from './workload-actions.js';
import {checksPanel} from './workload-checks.js';
import {LogPanel} from './workload-log.js';
import {podsPanel} from './workload-pods.js';
import {revisionsPanel} from './workload-revisions.js';
import {timelinePanel} from './workload-timeline.js';

/** @import {Options, Problem} from '../api.js' */
/** @import {Content} from '../dom.js' */
/** @import {Page, Revision, Workload, WorkloadEvent} from '../types.js' */

/** @typedef {{workload: Workload, events: WorkloadEvent[], revisions: Revision[], why: Content}} Reading */

/**
 * Sends a change to the workload's path, or one below it.
 *
 * @typedef {(words: {done: string, failed: string}, below: string[], options: Options) => Promise<void>} Act
 */

/**
 * @param {Page} page
 * @param {{namespace: string, name: string}} key
 */
export function showWorkload({caller, signal, show}, key) {
  const path = workloadPath(key);
  const log = new LogPanel(signal, draw);
  /** @type {Reading | undefined} */
  let reading;
  /** @type {Problem | undefined} */
  let problem;
  /** @type {Content} */
  let reply;
  let gone = false;
  let reads = 0;

  async function refresh() {
    const mine = ++reads;
    const result = await read(path, reading, signal).catch(asProblem);
    if (mine !== reads) {
      return;
    }
    if ('workload' in result) {
      [reading, problem, gone] = [result, undefined, false];
      log.follow(result.workload);
    } else {
      problem = result;
      gone ||= result.status === 404 && reading !== undefined;
      reading = result.passing ? reading : undefined;
    }
    draw();
  }

  /** @type {Act} */
  async function act(words, below, options) {
    try {
      const {warnings = []} = await call([...path, ...below], options);
      reply = warnings.map(warning);
      announce(words.done);
    } catch (cause) {
      reply = failure(words.failed, asProblem(cause).message);
    }
    await refresh();
    document.querySelector('#reply p')?.scrollIntoView({block: 'nearest'});
  }

  function draw() {
    const workload = reading?.workload;
    show(
      h('nav.crumbs', {'aria-label': 'Breadcrumb'},
        h('a', {href: workloadsLink()}, 'Workloads'), ' / ',
        h('a', {href: workloadsLink({namespace: key.namespace})}, key.namespace)),
      h('div.heading', {tabindex: -1},
        h('h1', {}, key.name),
        h('span', {id: 'phase', role: 'status'}, workload && badge(workload.phase)),
        workload && may(caller, 'submit') && actionButtons(workload, act, signal)),
      h('div.stack', {id: 'reply'}, reply),
      gone
        ? empty('This workload has been deleted', h('a', {href: workloadsLink()}, 'Back to the workloads'))
        : trouble(reading ? 'This may be out of date' : 'Cannot show this workload', problem),
      reading ? body(reading) : !problem && loading('Reading the workload'));
  }

  /** @param {Reading} reading */
  function body({workload, events, revisions, why}) {
    return [
      summary(workload),
      why,
      h('div.columns', {},
        h('div.stack', {},
          checksPanel(workload, may(caller, 'approve') ? act : null),
          revisionsPanel(workload, revisions, may(caller, 'submit') ? act : null, signal),
          podsPanel(workload),
          log.describe(workload)),
        timelinePanel(events)),
    ];
  }

  draw();
  repeat(2000, signal, refresh);
}

/**
 * @param {string[]} path
 * @param {Reading | undefined} last
 * @param {AbortSignal} signal
 * @returns {Promise<Reading>}
 */
async function read(path, last, signal) {
  const workload = await call(path, {signal});
  // Revisions come with their manifests, so they are read only when there is a new one.
  const unrevised = last && last.workload.id === workload.id && last.workload.revision === workload.revision;
  const [events, revisions, why] = await Promise.all([
    list([...path, 'events'], signal),
    unrevised ? last.revisions : workload.revision > 1 ? list([...path, 'revisions'], signal) : [],
    !workload.finishedAt && whyPanel(workload, signal),
  ]);
  return {workload, events, revisions, why};
}

/**
 * @param {Workload} workload
 * @param {AbortSignal} signal
 */
async function whyPanel(workload, signal) {
  const title = 'Why is it waiting?';
  if (workload.reason === 'OverQuota') {
    const namespace = await call(['namespaces', workload.namespace], {signal});
    return panel('why', title, h('span.muted', {}, `What ${namespace.name} uses already`), quotaBars(namespace));
  }
  if (workload.reason !== 'Unschedulable') {
    return null;
  }
  try {
    const explanation = call([...workloadPath(workload), 'explain'], {signal});
    return panel('why', title, null, verdicts(...await Promise.all([explanation, list(['clusters'], signal)])));
  } catch (cause) {
    // With 409 it is not in the server's queue: it has just been placed, or its member is what finds no node.
    if (asProblem(cause).status === 409) {
      return null;
    }
    throw cause;
  }
}

/** @param {Workload} workload */
function summary(workload) {
  const placed = workload.placements.length > 0 && !workload.finishedAt;
  // One that runs may also wait for a further cluster, or have halted.
  const toneOfReason = toneOf(workload.reason ?? '');
  const tone = placed && toneOfReason !== 'idle' ? toneOfReason : toneOf(workload.phase);
  /** @type {[string, Content][]} */
  const facts = [
    ['Revision', workload.revision],
    ['Ready', placed && `${workload.readyReplicas} of ${workload.replicas}`],
    ['Created', time(workload.createdAt)],
    ['Finished', workload.finishedAt && time(workload.finishedAt)],
    ['Exit code', workload.exitCode?.toString()],
    ['Labels', tags(labelTexts(workload.labels))],
  ];
  return [
    h('dl.facts', {}, facts.map(([title, value]) => value && h('div', {}, h('dt', {}, title), h('dd', {}, value)))),
    (workload.reason || workload.message) && h('p.notice', {id: 'status', class: tone},
      workload.reason && h('strong', {}, workload.reason, workload.message && ': '), workload.message),
  ];
}
