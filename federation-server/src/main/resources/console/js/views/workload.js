/** @file One workload. It is read again and again, since a watch has neither its events nor its explanation. */

import {workloadsLink} from '../address.js';
import {asProblem, call, list, workloadPath} from '../api.js';
import {announce, h} from '../dom.js';
import {badge, toneOf} from '../parts/badge.js';
import {labelTexts, panel, tags, time} from '../parts/blocks.js';
import {empty, failure, loading, trouble} from '../parts/notices.js';
import {verdicts} from '../parts/verdicts.js';
import {may} from '../session.js';
import {repeat} from '../timing.js';
import {actionButtons} from './workload-actions.js';
import {checksPanel} from './workload-checks.js';
import {LogPanel} from './workload-log.js';
import {podsPanel} from './workload-pods.js';
import {timelinePanel} from './workload-timeline.js';

/** @import {Options, Problem} from '../api.js' */
/** @import {Content} from '../dom.js' */
/** @import {Page, Workload, WorkloadEvent} from '../types.js' */

/** @typedef {{workload: Workload, events: WorkloadEvent[], why: Content}} Reading */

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
  let refusal;
  let gone = false;
  let reads = 0;

  async function refresh() {
    const mine = ++reads;
    const result = await read(path, signal).catch(asProblem);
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
      await call([...path, ...below], options);
      refusal = null;
      announce(words.done);
    } catch (cause) {
      refusal = failure(words.failed, asProblem(cause).message);
    }
    await refresh();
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
      refusal,
      gone
        ? empty('This workload has been deleted', h('a', {href: workloadsLink()}, 'Back to the workloads'))
        : trouble(reading ? 'This may be out of date' : 'Cannot show this workload', problem),
      reading ? body(reading) : !problem && loading('Reading the workload'));
  }

  /** @param {Reading} reading */
  function body({workload, events, why}) {
    return [
      summary(workload),
      why,
      h('div.columns', {},
        h('div.stack', {},
          checksPanel(workload, may(caller, 'approve') ? act : null),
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
 * @param {AbortSignal} signal
 * @returns {Promise<Reading>}
 */
async function read(path, signal) {
  const workload = await call(path, {signal});
  const [events, why] = await Promise.all([
    list([...path, 'events'], signal),
    workload.reason === 'Unschedulable' && !workload.finishedAt && whyPanel(path, signal),
  ]);
  return {workload, events, why};
}

/**
 * @param {string[]} path
 * @param {AbortSignal} signal
 */
async function whyPanel(path, signal) {
  try {
    const answers = await Promise.all([call([...path, 'explain'], {signal}), list(['clusters'], signal)]);
    return panel('why', 'Why is it waiting?', null, verdicts(...answers));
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
  /** @type {[string, Content][]} */
  const facts = [
    ['Revision', workload.revision],
    ['Created', time(workload.createdAt)],
    ['Finished', workload.finishedAt && time(workload.finishedAt)],
    ['Exit code', workload.exitCode?.toString()],
    ['Labels', tags(labelTexts(workload.labels))],
  ];
  return [
    h('dl.facts', {}, facts.map(([title, value]) => value && h('div', {}, h('dt', {}, title), h('dd', {}, value)))),
    (workload.reason || workload.message) && h('p.notice', {id: 'status', class: toneOf(workload.phase)},
      workload.reason && h('strong', {}, workload.reason, workload.message && ': '), workload.message),
  ];
}
