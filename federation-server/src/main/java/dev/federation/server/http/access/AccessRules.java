package dev.federation.server.http.access;

import static dev.federation.server.http.access.Role.ADMIN;
import static dev.federation.server.http.access.Role.AGENT;
import static dev.federation.server.http.access.Role.APPROVER;
import static dev.federation.server.http.access.Role.EXTENDER;
import static dev.federation.server.http.access.Role.SUBMITTER;
import static dev.federation.server.http.access.Role.VIEWER;

import dev.federation.api.text.Excerpt;
import dev.federation.server.http.problem.ApiProblem;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Who may call which route. A route that is not listed is closed to all but admins. */
final class AccessRules {
    private static final Set<Role> ADMINS = EnumSet.of(ADMIN);
    private static final Set<Role> SUBMITTERS = EnumSet.of(ADMIN, SUBMITTER);
    private static final Set<Role> APPROVERS = EnumSet.of(ADMIN, APPROVER);
    private static final Set<Role> READERS = EnumSet.of(ADMIN, SUBMITTER, APPROVER, VIEWER);
    private static final String WORKLOAD = "/namespaces/{ns}/workloads/{name}";

    /** Where a path has {@code {ns}}, the caller must also see that namespace. */
    private static final List<Rule> TABLE = List.of(
            rule("GET", "/whoami", EnumSet.allOf(Role.class)),
            rule("GET", "/audit", ADMINS),
            rule("GET POST", "/tokens", ADMINS),
            rule("GET DELETE", "/tokens/{id}", ADMINS),
            rule("GET POST", "/setup", ADMINS),
            rule("POST", "/setup/diff", ADMINS),
            rule("GET", "/clusters", READERS),
            rule("GET", "/clusters/{name}", READERS),
            rule("PUT DELETE", "/clusters/{name}", ADMINS),
            rule("PUT", "/clusters/{name}/snapshot", ADMINS),
            rule("POST", "/clusters/{name}/drain", ADMINS),
            rule("GET DELETE", "/clusters/{name}/strays", ADMINS),
            rule("GET", "/namespaces/{ns}", READERS),
            rule("PUT", "/namespaces/{ns}", ADMINS),
            rule("GET", "/namespaces/{ns}/checks", READERS),
            rule("GET", "/namespaces/{ns}/checks/{name}", READERS),
            rule("PUT DELETE", "/namespaces/{ns}/checks/{name}", ADMINS),
            rule("POST", "/namespaces/{ns}/explain", SUBMITTERS),
            // These two routes themselves leave out the namespaces that the caller does not see.
            rule("GET", "/namespaces", READERS),
            rule("GET", "/workloads", READERS),
            rule("GET", "/namespaces/{ns}/workloads", READERS),
            rule("POST", "/namespaces/{ns}/workloads", SUBMITTERS),
            rule("GET", WORKLOAD, READERS),
            rule("PUT DELETE", WORKLOAD, SUBMITTERS),
            rule("POST", WORKLOAD + "/cancel", SUBMITTERS),
            rule("POST", WORKLOAD + "/reschedule", SUBMITTERS),
            rule("POST", WORKLOAD + "/resume", SUBMITTERS),
            rule("POST", WORKLOAD + "/rollback", SUBMITTERS),
            rule("GET", WORKLOAD + "/revisions", READERS),
            rule("GET", WORKLOAD + "/wait", READERS),
            rule("GET", WORKLOAD + "/logs", READERS),
            rule("GET", WORKLOAD + "/events", READERS),
            rule("GET", WORKLOAD + "/explain", READERS),
            rule("PUT", WORKLOAD + "/checks/{check}", APPROVERS),
            rule("POST", "/extender/filter", EnumSet.of(ADMIN, EXTENDER)),
            // Closed to admins, since only an agent's token says which cluster is connecting.
            rule("GET", "/agent", EnumSet.of(AGENT)));

    private AccessRules() {}

    /** Why the caller may not make the request, or nothing if they may. */
    static Optional<ApiProblem> refusal(Caller caller, HttpMethod method, PathContainer path) {
        String verb = method.equals(HttpMethod.HEAD) ? "GET" : method.name();
        for (Rule rule : TABLE) {
            if (rule.methods().contains(verb) && rule.path().matches(path)) {
                return rule.refusal(caller, verb, path);
            }
        }
        if (caller.role() == ADMIN) {
            return Optional.empty();
        }
        List<String> methods = TABLE.stream()
                .filter(rule -> rule.path().matches(path))
                .flatMap(rule -> rule.methods().stream())
                .toList();
        return Optional.of(
                methods.isEmpty() ? ApiProblem.noRoute(path.value()) : ApiProblem.wrongMethod(verb, methods));
    }

    private static Rule rule(String methods, String path, Set<Role> roles) {
        return new Rule(List.of(methods.split(" ")), PathPatternParser.defaultInstance.parse("/api/v1" + path), roles);
    }

    private record Rule(List<String> methods, PathPattern path, Set<Role> roles) {
        Optional<ApiProblem> refusal(Caller caller, String method, PathContainer requested) {
            if (!roles.contains(caller.role())) {
                String needed = roles.stream().map(Role::toString).collect(Collectors.joining(" or "));
                return Optional.of(ApiProblem.forbidden("%s %s needs the role %s, and this token's role is %s"
                        .formatted(method, requested.value(), needed, caller.role())));
            }
            return Optional.ofNullable(path.matchAndExtract(requested))
                    .map(match -> match.getUriVariables().get("ns"))
                    .filter(namespace -> !caller.sees(namespace))
                    .map(namespace ->
                            ApiProblem.forbidden("this token is not for the namespace " + Excerpt.quoted(namespace)));
        }
    }
}
