/** Sets up the server's outgoing calls: which certificate authorities they trust, and which proxy they use. */
@NullMarked
package dev.federation.server.ops.egress;

import org.jspecify.annotations.NullMarked;
