/**
 * What a kind of check is, and the kinds, one package each. A kind reads its definitions and asks its questions. It
 * knows nothing of deadlines, revisions or storage, which belong to the permit.
 */
@NullMarked
package dev.federation.server.feature.checks.kind;

import org.jspecify.annotations.NullMarked;
