/** Member registrations: their routes and their storage. */
@NullMarked
package dev.federation.server.feature.cluster;

import org.jspecify.annotations.NullMarked;
