package dev.federation.agent.delegation;

import dev.federation.agent.document.Documents;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.Seen;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.loop.Loop;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the finalizer off bare Pods, whether or not they are still under an order. */
final class Finalizers {
    /** How long a deleted pod that may have run is held for the server, which would otherwise not know that it did. */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(30);

    private static final Duration RETRY_AFTER = Duration.ofSeconds(2);
    private static final Logger LOG = LoggerFactory.getLogger(Finalizers.class);

    private final Loop loop;
    private final Workers workers;
    private final Site site;
    private final Set<String> releasing = new HashSet<>();
    private final Set<String> held = new HashSet<>();

    Finalizers(Loop loop, Workers workers, Site site) {
        this.loop = loop;
        this.workers = workers;
        this.site = site;
    }

    /** The digests are those that the server has stored as created. */
    void consider(Seen object, Set<String> stored) {
        Metadata metadata = object.metadata();
        if (!(object instanceof SeenPod pod) || !metadata.finalizers().contains(Documents.FINALIZER)) {
            return;
        }
        if (stored.contains(metadata.digest()) || (metadata.terminating() && !pod.bound())) {
            release(metadata);
        } else if (metadata.terminating() && held.add(metadata.uid())) {
            loop.postAfter(LONGEST_HOLD, () -> {
                if (held.remove(metadata.uid())) {
                    release(metadata);
                }
            });
        }
    }

    void departed(Seen object) {
        held.remove(object.metadata().uid());
    }

    private void release(Metadata pod) {
        if (releasing.add(pod.uid())) {
            workers.run(
                    () -> {
                        site.release(pod);
                        return () -> releasing.remove(pod.uid());
                    },
                    e -> loop.postAfter(RETRY_AFTER, () -> {
                        LOG.debug("Trying again to release pod {}/{}: {}", pod.namespace(), pod.name(), e.getMessage());
                        releasing.remove(pod.uid());
                        release(pod);
                    }));
        }
    }
}
