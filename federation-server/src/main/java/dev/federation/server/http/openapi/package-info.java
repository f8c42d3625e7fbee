/** The API's description: the annotation that it is generated from, and the routes that serve it and its page. */
@NullMarked
package dev.federation.server.http.openapi;

import org.jspecify.annotations.NullMarked;
