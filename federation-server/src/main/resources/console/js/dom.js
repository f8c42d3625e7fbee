/**
 * @file Describes elements, and changes the page to match. A string only ever becomes a text node or an attribute's
 * value. An element that is still described is kept, with its focus, its scroll position and what was typed into it.
 */

/**
 * @typedef {Record<string, any>} Props attributes; `on...` listeners; `style` properties; and `key`, which tells an
 *     element from its siblings where its position does not
 * @typedef {{tag: string, props: Props, content: Content[]}} Description
 * @typedef {Description | string | number | false | null | undefined | any[]} Content
 */

/** @type {WeakMap<Node, {identity: string, props: Props}>} */
const drawn = new WeakMap();

/**
 * @param {string} selector a tag and its classes, as in `p.muted`
 * @param {Props} props
 * @param {...Content} content
 * @returns {Description}
 */
export function h(selector, props = {}, ...content) {
  const [tag, ...classes] = selector.split('.');
  return {tag, props: {...props, class: [...classes, props.class].filter(Boolean).join(' ') || null}, content};
}

/**
 * If the focused element goes, the nearest one around it that has a `tabindex` takes the focus.
 *
 * @param {Element} parent
 * @param {Content[]} content
 */
export function render(parent, content) {
  const focused = document.activeElement;
  const heirs = [];
  for (let node = focused; node; node = node.parentElement?.closest('[tabindex]') ?? null) {
    heirs.push(/** @type {HTMLElement} */ (node));
  }
  patch(parent, content);
  if (document.activeElement !== focused) {
    heirs.find((heir) => heir.isConnected)?.focus({preventScroll: true});
  }
}

/**
 * Tells a screen reader.
 *
 * @param {string} text
 */
export function announce(text) {
  render(byId('announcer'), [text]);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Element} parent
 * @param {Content[]} content
 */
function patch(parent, content) {
  const wanted = new Map(identify(content, ''));
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const identity = drawn.get(node)?.identity;
    if (identity && wanted.has(identity)) {
      kept.set(identity, node);
    } else {
      node.remove();
    }
  }
  let next = parent.firstChild;
  for (const [identity, item] of wanted) {
    const node = kept.get(identity) ?? (typeof item === 'string' ? new Text() : document.createElement(item.tag));
    if (typeof item !== 'string') {
      setProps(node, drawn.get(node)?.props ?? {}, item.props);
      patch(node, item.content);
    } else if (node.data !== item) {
      node.data = item;
    }
    drawn.set(node, {identity, props: typeof item === 'string' ? {} : item.props});
    if (node === next) {
      next = node.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
}

/**
 * What is left out still counts as a position, so that its coming and going leaves its siblings alone.
 *
 * @param {Content[]} content
 * @param {string} path
 * @returns {[string, Description | string][]}
 */
function identify(content, path) {
  return content.flatMap((item, index) => {
    if (item === null || item === undefined || item === false || item === '') {
      return [];
    }
    if (Array.isArray(item)) {
      return identify(item, `${path}${index}.`);
    }
    return typeof item === 'object'
      ? [[`${path}${item.props.key ?? index} ${item.tag}`, item]]
      : [[`${path}${index}`, String(item)]];
  });
}

/**
 * @param {HTMLElement} element
 * @param {Props} before
 * @param {Props} props
 */
function setProps(element, before, props) {
  for (const name of Object.keys({...before, ...props})) {
    const value = props[name];
    if (name === 'key' || value === before[name]) {
      continue;
    }
    if (name.startsWith('on')) {
      Object.assign(element, {[name]: value});
    } else if (name === 'style') {
      // The content security policy forbids the attribute, but not the object.
      Object.assign(element.style, value);
    } else if (value === null || value === undefined || value === false) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
}
