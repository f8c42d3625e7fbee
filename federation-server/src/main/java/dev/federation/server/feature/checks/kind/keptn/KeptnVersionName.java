package dev.federation.server.feature.checks.kind.keptn;

import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.api.text.Names;
import dev.federation.server.feature.checks.kind.CheckInput;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The name that Keptn's operator gives to the KeptnWorkloadVersion of a runnable's pods. */
final class KeptnVersionName {
    /** The kinds whose own metadata Keptn reads if the pod's names no workload. */
    private static final Set<String> OWNERS = Set.of("Deployment", "StatefulSet", "DaemonSet");

    private static final Part APP = new Part("keptn.sh/app", "app.kubernetes.io/part-of");
    private static final Part WORKLOAD = new Part("keptn.sh/workload", "app.kubernetes.io/name");
    private static final Part VERSION = new Part("keptn.sh/version", "app.kubernetes.io/version");
    private static final Part CONTAINER = new Part("keptn.sh/container", "keptn.sh/container");

    private static final int LONGEST_NAME = 253;
    private static final int SHORTEST_CUT = 80;

    private KeptnVersionName() {}

    /** The runnable's metadata is not enough to work out the name. */
    static final class Underivable extends RuntimeException {
        private static final long serialVersionUID = 1;

        Underivable(BundleObject runnable, String problem) {
            super("Cannot name the KeptnWorkloadVersion of " + runnable.ref() + ": " + problem);
        }
    }

    private record Part(String key, String fallbackKey) {
        Optional<String> in(JsonNode object) {
            JsonNode metadata = object.path("metadata");
            return Stream.of(key, fallbackKey)
                    .flatMap(name -> Stream.of("annotations", "labels")
                            .map(map -> metadata.path(map).path(name).stringValue("")))
                    .filter(value -> !value.isEmpty())
                    .findFirst();
        }

        String missing() {
            return "it has no annotation or label " + key + " or " + fallbackKey;
        }
    }

    static String of(BundleObject runnable) {
        JsonNode pod = CheckInput.podOf(runnable);
        JsonNode source =
                WORKLOAD.in(pod).isEmpty() && OWNERS.contains(runnable.ref().kind()) ? runnable.document() : pod;
        String workload = WORKLOAD.in(source).orElseThrow(() -> new Underivable(runnable, WORKLOAD.missing()));
        String app = APP.in(source).or(() -> APP.in(pod)).orElse(workload);
        String version = VERSION.in(source)
                .or(() -> CONTAINER.in(source).flatMap(container -> tag(pod, container)))
                .orElseThrow(() -> new Underivable(
                        runnable,
                        VERSION.missing() + ", nor a " + CONTAINER.key()
                                + " that names a container with an image tag other than latest"));
        String name =
                joined(joined(app, workload), version).toLowerCase(Locale.ROOT).replace('_', '-');
        Optional<String> problem = Names.dnsSubdomainProblem(name);
        if (problem.isPresent()) {
            throw new Underivable(runnable, problem.get());
        }
        return name;
    }

    /** If a name is too long, Keptn shortens only its first part, and to no less than {@link #SHORTEST_CUT}. */
    private static String joined(String first, String last) {
        int room = Math.max(SHORTEST_CUT, LONGEST_NAME - 1 - last.length());
        return first.substring(0, Math.min(first.length(), room)) + "-" + last;
    }

    /**
     * The container's image tag. Without a tag, Keptn hashes the containers as other webhooks have left them, and the
     * server cannot know that hash.
     */
    private static Optional<String> tag(JsonNode pod, String container) {
        String image = pod.at("/spec/containers")
                .valueStream()
                .filter(each -> each.path("name").stringValue("").equals(container))
                .map(each -> each.path("image").stringValue(""))
                .findFirst()
                .orElse("");
        int colon = image.lastIndexOf(':');
        return colon > image.lastIndexOf('/')
                ? Optional.of(image.substring(colon + 1)).filter(tag -> !tag.isEmpty() && !tag.equals("latest"))
                : Optional.empty();
    }
}
