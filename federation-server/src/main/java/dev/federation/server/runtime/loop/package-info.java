/**
 * The one writer: the thread that owns the control plane. It commits each turn in one transaction, and only then
 * answers callers and sends orders.
 */
@NullMarked
package dev.federation.server.runtime.loop;

import org.jspecify.annotations.NullMarked;
