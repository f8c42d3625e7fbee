/** Works out which volumes a pod's claims have or would get, and so which nodes can serve them. */
@NullMarked
package dev.federation.server.core.scheduling.volume;

import org.jspecify.annotations.NullMarked;
