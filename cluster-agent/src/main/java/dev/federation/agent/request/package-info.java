/** The agent's end of the side channel: what the server asks beside its orders. Nothing here changes the cluster. */
@NullMarked
package dev.federation.agent.request;

import org.jspecify.annotations.NullMarked;
