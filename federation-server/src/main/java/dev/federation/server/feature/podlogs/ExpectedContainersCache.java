package dev.federation.server.feature.podlogs;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.http.limits.HeapSize;
import dev.federation.server.runtime.manifests.EncryptedManifests;
import dev.federation.server.runtime.manifests.Manifest;
import java.time.Duration;
import java.util.List;

/** Remembers the containers of revisions, so that the many readers of one log do not each parse its manifest. */
final class ExpectedContainersCache {
    private static final long CACHED_BYTES = 1 << 20;
    private static final int BYTES_PER_ENTRY = 200;

    private final EncryptedManifests manifests;
    private final Cache<String, ExpectedContainers> byRevision = Caffeine.newBuilder()
            .maximumWeight(CACHED_BYTES)
            .weigher((String revision, ExpectedContainers expected) -> BYTES_PER_ENTRY + (int) HeapSize.of(expected))
            .expireAfterAccess(Duration.ofMinutes(1))
            .build();

    ExpectedContainersCache(EncryptedManifests manifests) {
        this.manifests = manifests;
    }

    /** The containers of the workload's latest revision. Blocks. */
    ExpectedContainers of(Workload workload) {
        return byRevision.get(
                workload.id() + "@" + workload.revision().spec().digest(),
                unused -> ExpectedContainers.of(manifests
                        .open(workload, workload.revision())
                        .map(Manifest::objects)
                        .orElse(List.of())));
    }
}
