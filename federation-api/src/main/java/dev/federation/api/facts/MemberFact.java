package dev.federation.api.facts;

import java.util.List;
import java.util.Set;

/**
 * What a cluster serves, and what its owner lets the federation do there.
 *
 * @param allowedNamespaces names, or prefixes that end in {@code *}
 * @param deniedNamespaces written the same way; these win
 * @param allowedKinds each as {@link ObjectRef#groupKind()}
 * @param servedTypes namespaced types, each as {@link ObjectRef#type()}
 */
public record MemberFact(
        String kubernetesVersion,
        List<String> allowedNamespaces,
        List<String> deniedNamespaces,
        Set<String> allowedKinds,
        Set<String> servedTypes)
        implements Fact {
    public static final String KIND = "Member";

    public MemberFact {
        allowedNamespaces = List.copyOf(allowedNamespaces);
        deniedNamespaces = List.copyOf(deniedNamespaces);
        allowedKinds = Set.copyOf(allowedKinds);
        servedTypes = Set.copyOf(servedTypes);
    }

    @Override
    public Key key() {
        return new Key(KIND, "");
    }

    public boolean allowsNamespace(String namespace) {
        return anyMatches(allowedNamespaces, namespace) && !anyMatches(deniedNamespaces, namespace);
    }

    private static boolean anyMatches(List<String> patterns, String namespace) {
        for (String pattern : patterns) {
            if (pattern.endsWith("*")
                    ? namespace.regionMatches(0, pattern, 0, pattern.length() - 1)
                    : namespace.equals(pattern)) {
                return true;
            }
        }
        return false;
    }
}
