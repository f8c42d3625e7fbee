/** What all routes share: matching paths, reading bodies, checking query parameters, and paging. */
@NullMarked
package dev.federation.server.http.web;

import org.jspecify.annotations.NullMarked;
