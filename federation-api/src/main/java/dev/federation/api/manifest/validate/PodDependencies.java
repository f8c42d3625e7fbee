package dev.federation.api.manifest.validate;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ClaimSpec;
import dev.federation.api.facts.ClaimUse;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.facts.ServiceFact;
import dev.federation.api.json.Field;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import dev.federation.api.model.projection.PodReferences;
import dev.federation.api.model.projection.PvcFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Tracks the PVCs and Services that a bundle brings for its pods, and lists what the pods need from outside it. */
public final class PodDependencies {
    private static final List<String> EXCLUSIVE_DISKS =
            List.of("awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd");

    private final Map<String, ClaimSpec> claims = new HashMap<>();
    private final List<LabelSelector> services = new ArrayList<>();

    void addCompanion(ObjectRef ref, Field document) {
        if (ref.groupKind().equals(ClaimFact.KIND)) {
            claims.put(ref.name(), PvcFields.spec(document));
        } else if (ref.groupKind().equals(ServiceFact.KIND)) {
            Map<String, String> selector =
                    Selectors.readLabels(document.get("spec").get("selector"));
            if (!selector.isEmpty()) {
                services.add(LabelSelector.of(selector));
            }
        }
    }

    List<LabelSelector> services() {
        return List.copyOf(services);
    }

    /** Adds to each PVC that the pods mount its spec, if the bundle holds that PVC. */
    PodSet withClaims(PodSet pods) {
        return pods.with(pods.template()
                .mounting(pods.template().claims().stream()
                        .map(use -> use.perPod() ? use : new ClaimUse(use.name(), claims.get(use.name()), false))
                        .toList()));
    }

    /** Messages for the dependencies that no cluster's snapshot shows, so that the server cannot check them. */
    public static List<String> unchecked(List<BundleObject> objects) {
        Set<ObjectRef> own = objects.stream().map(BundleObject::ref).collect(Collectors.toSet());
        List<String> unchecked = new ArrayList<>();
        for (BundleObject object : objects) {
            RunnableKind.of(object.ref())
                    .ifPresent(kind -> unchecked(
                                    object.document().at(kind.templatePointer()).path("spec"), own)
                            .forEach(what -> unchecked.add(object.ref() + ": " + what)));
        }
        return unchecked;
    }

    private static List<String> unchecked(JsonNode spec, Set<ObjectRef> own) {
        List<String> unchecked = new ArrayList<>();
        if (!spec.path("resourceClaims").isEmpty()) {
            unchecked.add("resourceClaims: the member allocates the devices of resource claims");
        }
        String scheduler = spec.path("schedulerName").stringValue("");
        if (!scheduler.isEmpty() && !scheduler.equals("default-scheduler")) {
            unchecked.add("schedulerName " + scheduler + " may have other rules than kube-scheduler, or not run there");
        }
        String priorityClass = spec.path("priorityClassName").stringValue("");
        if (!priorityClass.isEmpty()) {
            unchecked.add("PriorityClass " + priorityClass + " must exist in the member");
        }
        EXCLUSIVE_DISKS.stream()
                .filter(disk -> spec.path("volumes").findValue(disk) != null)
                .forEach(disk -> unchecked.add("another pod on its node may use its " + disk + " volume"));
        String account = spec.path("serviceAccountName")
                .stringValue(spec.path("serviceAccount").stringValue(""));
        Stream<ObjectRef> accounts = account.isEmpty() || account.equals("default")
                ? Stream.of()
                : Stream.of(new ObjectRef("v1", "ServiceAccount", account));
        Stream.concat(accounts, PodReferences.of(spec).stream())
                .filter(ref -> !own.contains(ref) && !ref.kind().equals(ClaimFact.KIND))
                .forEach(ref -> unchecked.add(ref + " is not in the bundle, and must exist in the member"));
        return unchecked;
    }
}
