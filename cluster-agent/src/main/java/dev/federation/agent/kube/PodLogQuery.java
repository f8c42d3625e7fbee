package dev.federation.agent.kube;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One container's log, with each line after its RFC 3339 timestamp and a space.
 *
 * @param since null for all of it; it counts in whole seconds
 * @param previous for the run before the container's last restart
 * @param follow whether to go on until the container ends
 */
public record PodLogQuery(
        String namespace,
        String pod,
        String container,
        @Nullable Instant since,
        boolean previous,
        boolean follow) {}
