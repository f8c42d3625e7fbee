package dev.federation.server.log;

import dev.federation.api.text.Names;
import dev.federation.server.problem.ApiProblem;
import org.jspecify.annotations.Nullable;

/** The pod and the container that a reader asks for; null for any. */
record Selection(@Nullable String pod, @Nullable String container) {
    /** With the parameters {@code pod} and {@code container}. A remark on the whole log is in every selection. */
    static final String SQL =
            "(pod = '' or (pod = coalesce(:pod, pod) and container = coalesce(:container, container)))";

    Selection {
        if (pod != null) {
            Names.dnsSubdomainProblem(pod).ifPresent(problem -> {
                throw ApiProblem.unprocessable("pod: " + problem);
            });
        }
        if (container != null) {
            Names.dnsLabelProblem(container).ifPresent(problem -> {
                throw ApiProblem.unprocessable("container: " + problem);
            });
        }
    }
}
