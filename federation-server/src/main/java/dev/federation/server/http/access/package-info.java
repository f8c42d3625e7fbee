/** Who is calling, and what they may do: tokens, roles and the rule for every route. */
@NullMarked
package dev.federation.server.http.access;

import org.jspecify.annotations.NullMarked;
