/**
 * What a member's API server makes of a pod before any scheduler sees it, each rule under its admission plugin's name.
 */
@NullMarked
package dev.federation.server.core.scheduling.admission;

import org.jspecify.annotations.NullMarked;
