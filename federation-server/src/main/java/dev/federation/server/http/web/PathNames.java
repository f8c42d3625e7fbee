package dev.federation.server.http.web;

import dev.federation.api.text.Names;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.http.problem.ApiProblem;

/** Validates the namespace and workload names in a request's path, and throws a 422 for a wrong one. */
public final class PathNames {
    private PathNames() {}

    public static String namespace(String namespace) {
        Names.dnsLabelProblem(namespace).ifPresent(problem -> {
            throw ApiProblem.unprocessable("namespace: " + problem);
        });
        return namespace;
    }

    public static WorkloadKey workloadKey(String namespace, String name) {
        Names.dnsSubdomainProblem(name).ifPresent(problem -> {
            throw ApiProblem.unprocessable("workload name: " + problem);
        });
        return new WorkloadKey(namespace(namespace), name);
    }
}
