/**
 * What all routes share: authentication, limits, audit, error replies and the OpenAPI description. The routes
 * themselves are mostly in {@code feature}.
 */
@NullMarked
package dev.federation.server.http;

import org.jspecify.annotations.NullMarked;
