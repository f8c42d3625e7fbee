/** The one ordered stream to the server. Reactor appears only in {@link dev.federation.agent.link.WebSocketDialer}. */
@NullMarked
package dev.federation.agent.link;

import org.jspecify.annotations.NullMarked;
