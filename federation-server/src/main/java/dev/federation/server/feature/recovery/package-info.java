/** Notices a restored database, compares it with the members, and shows what they hold that it does not know. */
@NullMarked
package dev.federation.server.feature.recovery;

import org.jspecify.annotations.NullMarked;
