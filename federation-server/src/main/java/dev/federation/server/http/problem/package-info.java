/** Turns every failed request into an RFC 9457 problem whose detail names the cause. */
@NullMarked
package dev.federation.server.http.problem;

import org.jspecify.annotations.NullMarked;
