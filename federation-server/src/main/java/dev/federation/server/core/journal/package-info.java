/** What a turn has changed, gathered so that it can be committed as one. */
@NullMarked
package dev.federation.server.core.journal;

import org.jspecify.annotations.NullMarked;
