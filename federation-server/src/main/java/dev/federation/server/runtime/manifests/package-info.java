/** Encrypts the documents of each revision, and decrypts them for orders, checks and routes. */
@NullMarked
package dev.federation.server.runtime.manifests;

import org.jspecify.annotations.NullMarked;
