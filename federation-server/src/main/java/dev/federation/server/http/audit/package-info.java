/** Who changed what: every request that may change something leaves an entry, whichever route it goes to. */
@NullMarked
package dev.federation.server.http.audit;

import org.jspecify.annotations.NullMarked;
