package dev.federation.api.facts;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The API types that a cluster serves, and what its owner lets the federation do there.
 *
 * @param allowedNamespaces names, or prefixes that end in {@code *}
 * @param deniedNamespaces written the same way; a denial beats an allowance
 * @param allowedKinds each as {@link ObjectRef#groupKind()}
 * @param servedTypes namespaced types, each as {@link ObjectRef#type()}
 * @param policy null if the agent reports none, as the agent of release 0.1.0 does
 */
public record MemberFact(
        String kubernetesVersion,
        List<String> allowedNamespaces,
        List<String> deniedNamespaces,
        Set<String> allowedKinds,
        Set<String> servedTypes,
        @Nullable OwnerPolicy policy)
        implements Fact {
    public static final String KIND = "Member";

    public MemberFact {
        allowedNamespaces = List.copyOf(allowedNamespaces);
        deniedNamespaces = List.copyOf(deniedNamespaces);
        allowedKinds = Set.copyOf(allowedKinds);
        servedTypes = Set.copyOf(servedTypes);
    }

    /** For an agent that reports no policy. */
    public MemberFact(
            String kubernetesVersion,
            List<String> allowedNamespaces,
            List<String> deniedNamespaces,
            Set<String> allowedKinds,
            Set<String> servedTypes) {
        this(kubernetesVersion, allowedNamespaces, deniedNamespaces, allowedKinds, servedTypes, null);
    }

    @Override
    public Key key() {
        return new Key(KIND, "");
    }

    public boolean allowsNamespace(String namespace) {
        return anyMatches(allowedNamespaces, namespace) && !anyMatches(deniedNamespaces, namespace);
    }

    static boolean anyMatches(List<String> patterns, String name) {
        for (String pattern : patterns) {
            if (pattern.endsWith("*")
                    ? name.regionMatches(0, pattern, 0, pattern.length() - 1)
                    : name.equals(pattern)) {
                return true;
            }
        }
        return false;
    }
}
