/** A blocking Java client for the REST API, on the JDK's HTTP client. */
@NullMarked
package dev.federation.api.client;

import org.jspecify.annotations.NullMarked;
