package dev.federation.server.feature.podlogs;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.feature.workload.Manifest;
import dev.federation.server.feature.workload.Manifests;
import dev.federation.server.http.limits.HeapSize;
import java.time.Duration;
import java.util.List;

/** Remembers the containers of revisions, so that the many readers of one log do not each parse its manifest. */
final class Casts {
    private static final long CACHED_BYTES = 1 << 20;
    private static final int BYTES_PER_ENTRY = 200;

    private final Manifests manifests;
    private final Cache<String, Cast> byRevision = Caffeine.newBuilder()
            .maximumWeight(CACHED_BYTES)
            .weigher((String revision, Cast cast) -> BYTES_PER_ENTRY + (int) HeapSize.of(cast))
            .expireAfterAccess(Duration.ofMinutes(1))
            .build();

    Casts(Manifests manifests) {
        this.manifests = manifests;
    }

    /** Of the latest revision. Blocks. */
    Cast of(Workload workload) {
        return byRevision.get(
                workload.id() + "@" + workload.revision().content().digest(),
                unused -> Cast.of(manifests
                        .open(workload, workload.revision())
                        .map(Manifest::objects)
                        .orElse(List.of())));
    }
}
