package dev.federation.server.core.story;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import dev.federation.server.support.Yaml;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Specs that the manifest reader does not produce. Each is made from an ordinary bundle, by its objects' names. */
public final class HandMadeSpecs {
    private HandMadeSpecs() {}

    /** The bundle's runnables become pod sets, named after them, of one object called {@code train}. */
    public static WorkloadSpec asOneObject(String... documents) {
        WorkloadSpec read = read(documents);
        List<PodSet> podSets = read.podSets().stream()
                .map(pods -> renamed(pods, pods.kind().named("train"), pods.objectName()))
                .toList();
        return with(read, podSets, List.of(new NamedObject(podSets.get(0).ref(), read.digest())));
    }

    /** An object called {@code x.shop} becomes the object {@code x} of the namespace {@code shop}. */
    public static WorkloadSpec acrossNamespaces(String... documents) {
        WorkloadSpec read = read(documents);
        return with(
                read,
                read.podSets().stream()
                        .map(pods -> renamed(pods, moved(pods.ref()), ""))
                        .toList(),
                read.objects().stream()
                        .map(object -> new NamedObject(moved(object.ref()), object.digest()))
                        .toList());
    }

    public static void submit(Story story, String name, WorkloadSpec spec) {
        UUID id = UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
        story.turn(plane ->
                plane.workloads().submit(Story.key(name), id, new Event.Submitted(spec, false, null), new byte[0]));
    }

    private static WorkloadSpec read(String... documents) {
        return WorkloadSpecBuilder.of(Yaml.read("ci", Yaml.bundle(documents)), Object::toString);
    }

    private static ObjectRef moved(ObjectRef ref) {
        String[] parts = ref.name().split("\\.", 2);
        return parts.length == 1 ? ref : new ObjectRef(ref.apiVersion(), ref.kind(), parts[0], parts[1]);
    }

    private static PodSet renamed(PodSet pods, ObjectRef object, String name) {
        return new PodSet(
                pods.kind(),
                object.name(),
                object.otherNamespace(),
                name,
                pods.template(),
                pods.replicas(),
                pods.finishes(),
                pods.scaling());
    }

    private static WorkloadSpec with(WorkloadSpec read, List<PodSet> podSets, List<NamedObject> objects) {
        return new WorkloadSpec(
                read.digest(),
                read.labels(),
                read.placement(),
                podSets,
                read.services(),
                objects,
                read.keptAfterFinish(),
                read.autoscaled(),
                Map.of(),
                read.variants(),
                read.features(),
                read.keepsObjects());
    }
}
