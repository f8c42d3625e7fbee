package dev.federation.server.http.access;

/** What tokens need to know of clusters. It is declared here because the clusters' package depends on this one. */
public interface KnownClusters {
    /** Whether the cluster is registered. Blocks. */
    boolean exists(String name);
}
