package dev.federation.server.feature.podlogs;

import dev.federation.api.text.Names;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.http.problem.ApiProblem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cluster, pod and container that a reader asks for; null for any. */
record LogFilter(
        @Nullable String cluster,
        @Nullable String pod,
        @Nullable String container) {
    /**
     * A condition with the parameters {@code cluster}, {@code pod} and {@code container}. A remark that belongs to no
     * pod matches every filter for its cluster.
     */
    static final String SQL = "cluster = coalesce(:cluster, cluster) "
            + "and (pod = '' or (pod = coalesce(:pod, pod) and container = coalesce(:container, container)))";

    LogFilter {
        if (cluster != null) {
            Names.dnsSubdomainProblem(cluster).ifPresent(problem -> {
                throw ApiProblem.unprocessable("cluster: " + problem);
            });
        }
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

    boolean hasCluster(String name) {
        return cluster == null || cluster.equals(name);
    }

    List<Attempt> attemptsOf(Workload workload) {
        return LogSources.of(workload).stream()
                .filter(attempt -> hasCluster(attempt.cluster()))
                .toList();
    }
}
