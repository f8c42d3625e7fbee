package dev.federation.server.http.access;

import dev.federation.api.json.Field;
import dev.federation.api.text.Durations;
import dev.federation.api.text.Names;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The validated body of {@code POST /tokens}. A field that would have no effect on the role is refused. */
record TokenGrant(
        Role role,
        List<String> namespaces,
        @Nullable String cluster,
        @Nullable Duration expiresIn) {
    static TokenGrant read(Field body) {
        body.only("role", "namespaces", "cluster", "expiresIn");
        Role role = body.get("role").parsed(Role::parse);
        return new TokenGrant(
                role,
                namespaces(body.get("namespaces"), role),
                cluster(body.get("cluster"), role),
                lifetime(body.get("expiresIn")));
    }

    private static List<String> namespaces(Field field, Role role) {
        List<Field> items = field.items();
        if (role.isNamespaced() && items.isEmpty()) {
            throw field.invalid("is required for the role " + role + "; [\"*\"] means all namespaces");
        }
        if (!role.isNamespaced() && !items.isEmpty()) {
            throw field.invalid("does not apply to the role " + role + ", which no namespace limits");
        }
        if (items.size() == 1 && items.get(0).text().equals(Caller.ALL_NAMESPACES)) {
            return List.of(Caller.ALL_NAMESPACES);
        }
        return items.stream()
                .map(item -> item.checked(Names::dnsLabelProblem).text())
                .distinct()
                .sorted()
                .toList();
    }

    private static @Nullable String cluster(Field field, Role role) {
        if (role == Role.AGENT) {
            return field.checked(Names::dnsSubdomainProblem).text();
        }
        if (field.present()) {
            throw field.invalid("applies only to the role agent");
        }
        return null;
    }

    private static @Nullable Duration lifetime(Field field) {
        if (!field.present()) {
            return null;
        }
        Duration lifetime = field.parsed(Durations::parse);
        if (lifetime.isZero()) {
            throw field.invalid("must be more than zero; leave it out for a token that does not expire");
        }
        return lifetime;
    }
}
