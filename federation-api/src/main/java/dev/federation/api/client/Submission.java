package dev.federation.api.client;

import dev.federation.api.manifest.PlacementOverrides;

/**
 * A manifest of YAML or JSON, with the options for submitting it.
 *
 * @param uniqueNames gives its Pods, Jobs, ConfigMaps and Secrets a suffix
 * @param rerun runs a finished workload again
 */
@SuppressWarnings("ArrayRecordComponent") // Megabytes that are only passed on.
public record Submission(byte[] manifest, PlacementOverrides overrides, boolean uniqueNames, boolean rerun) {
    RequestPath query(RequestPath path) {
        return path.with("clusterSelector", overrides.clusterSelector())
                .with("strategy", overrides.strategy())
                .with("check", overrides.checks().isEmpty() ? null : String.join(",", overrides.checks()))
                .flag("uniqueNames", uniqueNames)
                .flag("rerun", rerun);
    }
}
