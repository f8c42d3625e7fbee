/** @file The small pieces that every view is made of. */

import {h} from '../dom.js';
import {fromNow} from '../format.js';

/** @import {Content, Props} from '../dom.js' */

/**
 * A titled box. It takes the focus when a control in it goes.
 *
 * @param {string} id
 * @param {string} title
 * @param {Content} beside the title
 * @param {...Content} content
 */
export function panel(id, title, beside, ...content) {
  return h('section.panel', {key: id, id, tabindex: -1, 'aria-label': title},
    h('div.heading', {}, h('h2', {}, title), beside),
    content);
}

/**
 * Lets a wide table be scrolled sideways, also by keyboard.
 *
 * @param {string} label
 * @param {Content} content
 */
export function scroller(label, content) {
  return h('div.scroller', {role: 'group', 'aria-label': label, tabindex: 0}, content);
}

/**
 * @param {string} label
 * @param {string[]} columns
 * @param {Content[]} rows
 */
export function table(label, columns, rows) {
  return scroller(label, h('table', {},
    h('thead', {}, h('tr', {}, columns.map((column) => h('th', {scope: 'col'}, column)))),
    h('tbody', {}, rows)));
}

/**
 * @param {string} label
 * @param {Props} props the input's
 */
export function field(label, props) {
  return h('label.field', {}, h('span', {}, label),
    h('input', {autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', ...props}));
}

/** @param {string} at */
export function time(at) {
  return h('time', {datetime: at, title: new Date(at).toLocaleString()}, fromNow(at));
}

/** @param {string[]} texts */
export function tags(texts) {
  return texts.length > 0 && h('ul.tags', {}, texts.map((text) => h('li.tag', {}, text)));
}

/** @param {Record<string, string>} labels */
export function labelTexts(labels) {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`).sort();
}

/**
 * Stripes follow the solid part. It only repeats the numbers beside it, so a screen reader skips it.
 *
 * @param {number} solid a share, from 0 to 1
 * @param {number} [striped]
 */
export function bar(solid, striped = 0) {
  /** @type {(kind: string, share: number) => Content} */
  const part = (kind, share) => share > 0 && h('span', {class: kind, style: {width: `${Math.min(share, 1) * 100}%`}});
  return h('span.bar', {'aria-hidden': 'true'}, part('solid', solid), part('striped', striped));
}

/**
 * A listener for a form, which hands on its fields in place of loading a page.
 *
 * @param {(fields: Record<string, string>) => unknown} action
 */
export function submitted(action) {
  return (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const fields = new FormData(/** @type {HTMLFormElement} */ (event.target));
    action(Object.fromEntries([...fields].map(([name, value]) => [name, String(value)])));
  };
}
