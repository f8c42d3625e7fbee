/** Deletes objects: on a removal or withdrawal, after a revision has dropped them, or as strays. */
@NullMarked
package dev.federation.agent.reconcile.remove;

import org.jspecify.annotations.NullMarked;
