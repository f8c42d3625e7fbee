/** Every change that the agent makes to a user's document, as pure functions. */
@NullMarked
package dev.federation.agent.document;

import org.jspecify.annotations.NullMarked;
