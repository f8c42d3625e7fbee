/** One cluster's snapshot, laid out for fast fitting: free room in primitive arrays, and shared pod shapes. */
@NullMarked
package dev.federation.server.core.scheduling.model;

import org.jspecify.annotations.NullMarked;
