package dev.federation.server.http.access;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;

/** Finds the roles that {@link AccessRules} let through to a route. */
public final class AdmittedRoles {
    private AdmittedRoles() {}

    public static List<String> of(HttpMethod method, String path) {
        return Stream.of(Role.values())
                .filter(role -> AccessRules.refusal(everywhere(role), method, PathContainer.parsePath(path))
                        .isEmpty())
                .map(Role::toString)
                .toList();
    }

    private static Caller everywhere(Role role) {
        return new Caller("any", role, Set.of(Caller.ALL_NAMESPACES), null, null);
    }
}
