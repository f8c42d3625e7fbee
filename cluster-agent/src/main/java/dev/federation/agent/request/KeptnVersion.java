package dev.federation.agent.request;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.text.Names;
import dev.federation.api.wire.AgentReply;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What is kept of a KeptnWorkloadVersion. It lists no images itself, but refers to the owner of the evaluated pods.
 *
 * @param evaluatedAt when its first pre-deployment evaluation began
 */
record KeptnVersion(
        String evaluation,
        String ownerKind,
        String ownerName,
        String ownerUid,
        @Nullable Instant createdAt,
        @Nullable Instant evaluatedAt) {

    static KeptnVersion of(JsonNode object) {
        JsonNode owner = object.at("/spec/resourceReference");
        return new KeptnVersion(
                object.at("/status/preDeploymentEvaluationStatus").stringValue(""),
                owner.path("kind").stringValue(""),
                owner.path("name").stringValue(""),
                owner.path("uid").stringValue(""),
                time(object.at("/metadata/creationTimestamp")).orElse(null),
                object.at("/status/preDeploymentEvaluationTaskStatus")
                        .valueStream()
                        .flatMap(task -> time(task.path("startTime")).stream())
                        .min(Comparator.naturalOrder())
                        .orElse(null));
    }

    boolean hasSucceeded() {
        return evaluation.equals("Succeeded");
    }

    /** Blocks. Only a runnable is read, whatever the reference says, and only its images leave the cluster. */
    AgentReply readOwner(KubeApi kubeApi, String namespace) {
        Optional<RunnableKind> kind = Arrays.stream(RunnableKind.values())
                .filter(known -> known.named("").kind().equals(ownerKind))
                .findFirst();
        if (kind.isEmpty() || Names.dnsSubdomainProblem(ownerName).isPresent()) {
            return new AgentReply.Unavailable("its resourceReference names no object whose images could be compared");
        }
        String owner = ownerKind + " " + ownerName;
        try {
            return kubeApi.get(ResourceType.of(kind.get()), namespace, ownerName)
                    .filter(found -> ownerUid.isEmpty()
                            || ownerUid.equals(found.at("/metadata/uid").stringValue("")))
                    .<AgentReply>map(found -> new AgentReply.KeptnStatus(
                            evaluation,
                            new AgentReply.KeptnStatus.Owner(
                                    owner, images(kind.get(), found), isNewer(kind.get(), found))))
                    .orElseGet(() -> new AgentReply.Unavailable(
                            owner + " is gone, so the images that passed cannot be compared"));
        } catch (KubeApiException refused) {
            return new AgentReply.Unavailable("its agent cannot read " + owner + ": " + refused.getMessage());
        }
    }

    /**
     * Whether the owner's pods changed after the evaluation. Keptn evaluates a version once: if other pods come under
     * the same version, it only points the reference at their owner. A Deployment makes a new ReplicaSet for them, and
     * the other kinds are changed in place.
     */
    private boolean isNewer(RunnableKind kind, JsonNode owner) {
        if (kind == RunnableKind.REPLICA_SET) {
            return isAfter(owner.at("/metadata/creationTimestamp"), evaluatedAt);
        }
        return owner.at("/metadata/managedFields")
                .valueStream()
                .filter(manager -> !manager.has("subresource") && manager.findValue("f:image") != null)
                .anyMatch(manager -> isAfter(manager.path("time"), evaluatedAt == null ? createdAt : evaluatedAt));
    }

    private static List<String> images(RunnableKind kind, JsonNode owner) {
        JsonNode spec = owner.at(kind.templatePointer()).path("spec");
        return Stream.of("initContainers", "containers")
                .flatMap(list -> spec.path(list).valueStream())
                .flatMap(container -> container.path("image").stringValueOpt().stream())
                .distinct()
                .toList();
    }

    private static boolean isAfter(JsonNode time, @Nullable Instant other) {
        return other != null && time(time).filter(other::isBefore).isPresent();
    }

    private static Optional<Instant> time(JsonNode text) {
        try {
            return text.stringValueOpt().map(Instant::parse);
        } catch (DateTimeParseException malformed) {
            return Optional.empty();
        }
    }
}
