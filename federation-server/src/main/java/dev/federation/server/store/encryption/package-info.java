/**
 * Encryption at rest. Data keys live in the database, wrapped by {@code federation.encryption-key}, so that changing
 * that key means wrapping a few rows again and not encrypting every manifest anew.
 */
@NullMarked
package dev.federation.server.store.encryption;

import org.jspecify.annotations.NullMarked;
