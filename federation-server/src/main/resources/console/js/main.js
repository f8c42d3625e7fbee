/** @file Finds out who is signed in, and opens the view that the address names. */

import {address, takeToken} from './address.js';
import {asProblem, call} from './api.js';
import {byId, h, render} from './dom.js';
import {header} from './parts/header.js';
import {empty, loading, trouble} from './parts/notices.js';
import {keepToken, may, onSignOut, signOut, token} from './session.js';
import {pause} from './timing.js';
import {showExplain} from './views/explain.js';
import {showFleet} from './views/fleet.js';
import {showNamespaces} from './views/namespaces.js';
import {signInForm} from './views/sign-in.js';
import {showWorkload} from './views/workload.js';
import {showWorkloads} from './views/workloads.js';

/** @import {Caller, Page} from './types.js' */

const main = byId('main');
let leaving = new AbortController();
let opened = 0;

/** @type {Caller | null} */
let caller = null;

/**
 * Ends the open view, with its requests.
 *
 * @param {string} title
 */
function turnPage(title) {
  leaving.abort();
  leaving = new AbortController();
  const {signal} = leaving;
  const key = ++opened;
  document.title = `${title} · Federation`;
  render(byId('header'), header(caller, address().path[0] ?? ''));
  /** @type {Page['show']} */
  const show = (...content) => {
    if (!signal.aborted) {
      render(main, [h('div.view', {key}, content)]);
    }
  };
  return {signal, show};
}

/** @param {string} secret */
function signIn(secret) {
  if (!/^[ -~]+$/.test(secret)) {
    return signOut('that is not a token: it is empty, or has characters that no token has');
  }
  keepToken(secret);
  identify();
}

/** @param {string} [why] */
function askForToken(why) {
  caller = null;
  turnPage('Sign in').show(signInForm(why, signIn));
  byId('token').focus();
}

async function identify() {
  caller = null;
  const {signal, show} = turnPage('Signing in');
  show(loading('Signing in'));
  while (!signal.aborted) {
    try {
      const found = await call(['whoami'], {signal});
      if (!may(found, 'read')) {
        return signOut(`this token's role is ${found.role}, which may not read clusters or workloads`);
      }
      caller = found;
      return open(found);
    } catch (failure) {
      const problem = asProblem(failure);
      if (!problem.passing && !signal.aborted) {
        return signOut(problem.message);
      }
      show(trouble('Cannot sign in', problem));
      await pause(2000, signal);
    }
  }
}

/** @param {Caller} caller */
function open(caller) {
  const {path, query} = address();
  const [section, namespace, name] = path;
  /** @param {string} title */
  const page = (title) => ({caller, ...turnPage(title)});
  if (path.length === 0) {
    showFleet(page('Fleet'));
  } else if (section === 'workloads' && path.length === 1) {
    showWorkloads(page('Workloads'), query);
  } else if (section === 'workloads' && path.length === 3) {
    showWorkload(page(name), {namespace, name});
  } else if (section === 'namespaces' && path.length === 1) {
    showNamespaces(page('Namespaces'));
  } else if (section === 'explain' && path.length === 1) {
    showExplain(page('Explain'));
  } else {
    page('No such page').show(empty('There is no such page', h('a', {href: '#/'}, 'Go to the fleet')));
  }
}

function navigate() {
  const linked = takeToken();
  if (linked !== null) {
    signIn(linked);
  } else if (caller) {
    open(caller);
    scrollTo(0, 0);
    main.focus({preventScroll: true});
  } else if (token()) {
    identify();
  } else {
    askForToken();
  }
}

onSignOut(askForToken);
addEventListener('hashchange', navigate);
navigate();
