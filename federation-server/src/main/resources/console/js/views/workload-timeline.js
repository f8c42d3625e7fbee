/** @file What has happened to a workload, newest first. */

import {h} from '../dom.js';
import {toneOf} from '../parts/badge.js';
import {panel, time} from '../parts/blocks.js';

/** @import {WorkloadEvent} from '../types.js' */

/** @param {WorkloadEvent[]} events oldest first */
export function timelinePanel(events) {
  return panel('timeline', 'Timeline', null,
    h('ol.timeline', {reversed: true, tabindex: 0, 'aria-label': 'Events, newest first'}, events.map((event, key) =>
      h('li', {key, class: toneOf(event.reason)},
        h('div.heading', {},
          h('strong', {}, event.reason),
          event.cluster && h('span.tag', {}, event.cluster),
          h('span.end.muted', {}, time(event.time))),
        h('p.muted', {}, event.message))).reverse()));
}
