/**
 * The one writer: the thread that owns the control plane, commits each turn in one transaction, and only then answers
 * and sends.
 */
@NullMarked
package dev.federation.server.runtime.loop;

import org.jspecify.annotations.NullMarked;
