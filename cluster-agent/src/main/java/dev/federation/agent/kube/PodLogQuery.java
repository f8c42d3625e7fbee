package dev.federation.agent.kube;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Asks for one container's log. Each line starts with its RFC 3339 timestamp and a space.
 *
 * @param since null for the whole log; rounded down to whole seconds
 * @param previous whether to read the run before the container's last restart
 * @param follow whether to go on until the container ends
 */
public record PodLogQuery(
        String namespace,
        String pod,
        String container,
        @Nullable Instant since,
        boolean previous,
        boolean follow) {}
