/** The member's side of the federation. {@link dev.federation.agent.Agent} puts the parts together, without Spring. */
@NullMarked
package dev.federation.agent;

import org.jspecify.annotations.NullMarked;
