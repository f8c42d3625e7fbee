/**
 * Reduces raw Kubernetes objects to facts. A user's document is validated, and an error names the field. An object from
 * an API server is read leniently, so that one odd object cannot hide a whole cluster from the server.
 */
@NullMarked
package dev.federation.api.model.projection;

import org.jspecify.annotations.NullMarked;
