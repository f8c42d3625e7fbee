/** How the server's own calls leave it: whom they trust, and through which proxy. */
@NullMarked
package dev.federation.server.ops.egress;

import org.jspecify.annotations.NullMarked;
