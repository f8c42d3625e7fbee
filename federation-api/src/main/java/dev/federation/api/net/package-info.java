/** What the server, the agent and the client all need in order to dial out: proxies and certificate authorities. */
@NullMarked
package dev.federation.api.net;

import org.jspecify.annotations.NullMarked;
