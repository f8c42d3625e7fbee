/**
 * The control plane's whole state in memory, and every change to it. It is plain, synchronous code with no I/O, which
 * works in turns: requests and agents' messages are applied, then {@link
 * dev.federation.server.core.engine.ControlPlane#endTurn()} places what it can and returns what to commit and what to
 * send
 * afterwards.
 */
@NullMarked
package dev.federation.server.core.engine;

import org.jspecify.annotations.NullMarked;
