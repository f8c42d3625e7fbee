/**
 * The control plane's entry point. The packages below are its layers, and each depends only on those listed before it:
 * {@code core} and {@code ops}, which depend on none, then {@code store}, {@code http}, {@code runtime} and {@code
 * feature}. {@code ArchitectureTest} holds that order, and names its exceptions.
 */
@NullMarked
package dev.federation.server;

import org.jspecify.annotations.NullMarked;
