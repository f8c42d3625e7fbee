/** The check that a person or another pipeline answers. */
@NullMarked
package dev.federation.server.check.external;

import org.jspecify.annotations.NullMarked;
