package dev.federation.api.manifest.validate;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Field;
import dev.federation.api.label.Selectors;
import dev.federation.api.manifest.parse.FederationGroup;
import dev.federation.api.text.Excerpt;
import dev.federation.api.text.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks the {@code metadata} of objects and templates. */
final class MetadataValidation {
    private static final String RESERVED_PREFIX = FederationGroup.NAME + "/";
    /** The loosest rule that Kubernetes has for a name, which Roles and some other kinds use. */
    private static final Pattern PATH_SEGMENT = Pattern.compile("(?!\\.{1,2}$)[^/%\\p{Cc}]{1,253}");

    private MetadataValidation() {}

    static ObjectRef identify(Field object, String namespace) {
        Field metadata = object.get("metadata");
        Field name = metadata.get("name");

        ObjectRef ref = new ObjectRef(
                object.get("apiVersion").text(), object.get("kind").text(), name.text());
        name.checked(text -> nameProblem(ref));
        for (String term : ref.isNamespace() ? List.of("quota", "weight", "clusterSelector") : List.<String>of()) {
            if (object.get("spec").get(term).present()) {
                throw object.get("spec")
                        .get(term)
                        .invalid("is a field of the fleet's Namespace, whose apiVersion is federation.dev/v1");
            }
        }
        if (ref.isNamespace() && !ref.name().equals(namespace)) {
            throw name.invalid("the only Namespace that this bundle may hold is its own, " + Excerpt.quoted(namespace));
        }
        checkNamespace(object, namespace);
        return ref;
    }

    static void checkNamespace(Field object, String namespace) {
        Field written = object.get("metadata").get("namespace");
        if (!written.text("").isEmpty() && !written.text().equals(namespace)) {
            throw written.invalid(Excerpt.quoted(written.text()) + " is not the namespace that the bundle is sent to, "
                    + Excerpt.quoted(namespace));
        }
    }

    /**
     * Returns the labels, after checking that all labels and annotations are strings and that none uses Federation's
     * reserved prefix.
     */
    static Map<String, String> labels(Field object) {
        Field labels = object.get("metadata").get("labels");
        for (Field texts : List.of(labels, object.get("metadata").get("annotations"))) {
            for (String key : texts.textMap().keySet()) {
                if (key.startsWith(RESERVED_PREFIX)) {
                    throw texts.get(key)
                            .invalid("names under " + RESERVED_PREFIX + " are set by Federation; remove it");
                }
            }
        }
        return Selectors.readLabels(labels);
    }

    private static Optional<String> nameProblem(ObjectRef ref) {
        String name = ref.name();
        return switch (ref.groupKind()) {
            case "Service", "StatefulSet.apps" -> Names.dnsLabelProblem(name);
            case "Job.batch" -> Names.dnsSubdomainProblem(name).or(() -> lengthProblem(name, 63));
            case "CronJob.batch" -> Names.dnsSubdomainProblem(name).or(() -> lengthProblem(name, 52));
            default ->
                Set.of("v1", "apps/v1").contains(ref.apiVersion())
                        ? Names.dnsSubdomainProblem(name)
                        : segmentProblem(name);
        };
    }

    private static Optional<String> lengthProblem(String name, int longest) {
        return name.length() > longest ? Optional.of("is longer than " + longest + " characters") : Optional.empty();
    }

    private static Optional<String> segmentProblem(String name) {
        return PATH_SEGMENT.matcher(name).matches()
                ? Optional.empty()
                : Optional.of("must have 1 to 253 characters, without '/' or '%', and must not be '.' or '..'");
    }
}
