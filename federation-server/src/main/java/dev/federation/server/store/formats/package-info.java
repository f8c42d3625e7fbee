/** The records in which state is stored, apart from the domain's, so that a change to the domain changes no row. */
@NullMarked
package dev.federation.server.store.formats;

import org.jspecify.annotations.NullMarked;
