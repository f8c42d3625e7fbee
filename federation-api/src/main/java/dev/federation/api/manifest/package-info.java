/**
 * Reads what {@code kubectl apply -f} takes into a validated bundle, or says where the mistake is. {@code BundleReader}
 * runs the stages in the packages below: {@code parse}, {@code export}, {@code validate} and {@code overrides}.
 */
@NullMarked
package dev.federation.api.manifest;

import org.jspecify.annotations.NullMarked;
