/** Carries out the server's orders in the member, and says how they are going. */
@NullMarked
package dev.federation.agent.delegation;

import org.jspecify.annotations.NullMarked;
