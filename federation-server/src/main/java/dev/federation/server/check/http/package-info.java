/** The check that posts a signed description of the workload, and is answered at once or by callback. */
@NullMarked
package dev.federation.server.check.http;

import org.jspecify.annotations.NullMarked;
