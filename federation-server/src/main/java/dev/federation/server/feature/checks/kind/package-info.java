/**
 * The interfaces that a type of check implements, with one sub-package for each type. A kind reads its definitions and
 * runs its checks. It knows nothing of deadlines, revisions or storage, which belong to the permit.
 */
@NullMarked
package dev.federation.server.feature.checks.kind;

import org.jspecify.annotations.NullMarked;
