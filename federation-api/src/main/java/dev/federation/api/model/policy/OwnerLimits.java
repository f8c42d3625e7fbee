package dev.federation.api.model.policy;

import static dev.federation.api.facts.PodSecurityLevel.ENFORCE_LABEL;

import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.OwnerPolicy;
import dev.federation.api.facts.PodSecurityCheck;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.Privileges;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.text.Excerpt;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks the privileges that an object asks for against what a cluster's owner allows in one namespace. */
public final class OwnerLimits {
    public static final String POD_SECURITY = "PodSecurity";
    public static final String OWNER_LIMITS = "OwnerLimits";

    private static final Pattern VERSION = Pattern.compile("v?1\\.(\\d{1,4})");
    private static final int LATEST = Integer.MAX_VALUE;
    private static final int MOST_NAMES = 5;

    private final @Nullable OwnerPolicy policy;
    private final @Nullable NamespaceFact namespace;
    private final String kubernetesVersion;

    /** The rule is {@link #POD_SECURITY} or {@link #OWNER_LIMITS}. */
    public record Objection(String rule, String message) {}

    /**
     * For one namespace of one cluster.
     *
     * @param member null for a cluster without an agent
     * @param namespace null if the agent has yet to create it
     */
    public OwnerLimits(@Nullable MemberFact member, @Nullable NamespaceFact namespace) {
        this.policy = member == null ? null : member.policy();
        this.kubernetesVersion = member == null ? "" : member.kubernetesVersion();
        this.namespace = namespace;
    }

    /** Why the object is not allowed. The message says which setting would allow it, and does not name the object. */
    public Optional<Objection> objection(ObjectRef ref, Privileges asked) {
        return atNamespacesLevel(ref, asked)
                .or(() -> atAgentsLevel(asked))
                .map(message -> new Objection(POD_SECURITY, message))
                .or(() -> Optional.ofNullable(policy)
                        .flatMap(allowed -> lackOfPermission(allowed, asked))
                        .map(message -> new Objection(OWNER_LIMITS, message)));
    }

    /**
     * Checks the level that the API server will enforce from the namespace's label. This covers only built-in
     * runnables: the API server sees a custom resource's pods only once its operator has created them.
     */
    private Optional<String> atNamespacesLevel(ObjectRef ref, Privileges asked) {
        String label = namespace == null ? null : namespace.labels().get(ENFORCE_LABEL);
        if (namespace == null || label == null || RunnableKind.of(ref).isEmpty()) {
            return Optional.empty();
        }
        PodSecurityLevel level = PodSecurityLevel.named(label).orElse(PodSecurityLevel.RESTRICTED);
        int minor = Math.min(
                minor(kubernetesVersion), minor(namespace.labels().getOrDefault(ENFORCE_LABEL + "-version", "")));
        return violations(asked, level, minor)
                .map(found -> found + ". The namespace has that level from its label " + ENFORCE_LABEL
                        + ", which the cluster's owner can change");
    }

    private Optional<String> atAgentsLevel(Privileges asked) {
        if (policy == null || (namespace != null && namespace.hasOwnersLevel())) {
            return Optional.empty();
        }
        return violations(asked, policy.podSecurity(), LATEST)
                .map(found -> found + ". The cluster's owner can allow it with the namespace's label " + ENFORCE_LABEL
                        + ", or " + setting("pod-security", "podSecurity"));
    }

    private static Optional<String> violations(Privileges asked, PodSecurityLevel level, int minor) {
        List<PodSecurityCheck> failed = reported(asked, level, minor);
        return failed.isEmpty()
                ? Optional.empty()
                : Optional.of("A pod would violate PodSecurity \"" + level.label() + "\": "
                        + failed.stream().map(PodSecurityCheck::describe).collect(Collectors.joining(", ")));
    }

    /** The failed checks that an API server of Kubernetes 1.{@code minor} would name at this level. */
    public static List<PodSecurityCheck> reported(Privileges asked, PodSecurityLevel level, int minor) {
        List<PodSecurityCheck> failed = asked.failedChecks().stream()
                .filter(check -> check.appliesAt(level, minor))
                .toList();
        return failed.stream()
                .filter(check -> failed.stream().noneMatch(other -> other.overrides(check)))
                .toList();
    }

    private Optional<String> lackOfPermission(OwnerPolicy allowed, Privileges asked) {
        if (!allowed.systemPriorityClasses() && !asked.systemPriorityClasses().isEmpty()) {
            return refusal(
                    "the priority class " + firstFew(asked.systemPriorityClasses()),
                    setting("allow.system-priority-classes", "allow.systemPriorityClasses"));
        }
        if (!allowed.externalIps() && asked.externalIps()) {
            return refusal("externalIPs", setting("allow.external-ips", "allow.externalIPs"));
        }
        // The agent never changes an existing namespace, so the bundle's Namespace cannot grant anything there.
        if (namespace != null) {
            return Optional.empty();
        }
        if (asked.privilegedNamespace() && allowed.podSecurity() != PodSecurityLevel.PRIVILEGED) {
            return refusal(
                    "the label " + ENFORCE_LABEL + "=privileged on a new namespace",
                    setting("pod-security", "podSecurity"));
        }
        return keys(
                        "label",
                        asked.namespaceLabels(),
                        allowed::allowsNamespaceLabel,
                        setting("allow.namespace-labels", "allow.namespaceLabels"))
                .or(() -> keys(
                        "annotation",
                        asked.namespaceAnnotations(),
                        allowed::allowsNamespaceAnnotation,
                        setting("allow.namespace-annotations", "allow.namespaceAnnotations")));
    }

    private static Optional<String> keys(String what, List<String> keys, Predicate<String> allowed, String setting) {
        List<String> refused = keys.stream().filter(allowed.negate()).toList();
        return refused.isEmpty()
                ? Optional.empty()
                : refusal(
                        "the " + what + (refused.size() > 1 ? "s " : " ") + firstFew(refused) + " on a new namespace",
                        setting);
    }

    private static Optional<String> refusal(String what, String setting) {
        return Optional.of("The agent does not allow " + what + ". The cluster's owner can allow it with " + setting);
    }

    private static String setting(String property, String chartValue) {
        return "the agent's setting federation." + property + " (chart value " + chartValue + ")";
    }

    private static String firstFew(List<String> names) {
        return names.stream().limit(MOST_NAMES).map(Excerpt::quoted).collect(Collectors.joining(", "))
                + (names.size() > MOST_NAMES ? " and " + (names.size() - MOST_NAMES) + " more" : "");
    }

    private static int minor(String version) {
        Matcher found = VERSION.matcher(version);
        return found.lookingAt() ? Integer.parseInt(found.group(1)) : LATEST;
    }
}
