package dev.federation.server.core.scheduling.model;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.LimitRangeFact;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.QuotaFact;
import dev.federation.api.facts.RuntimeClassFact;
import dev.federation.api.facts.ServiceFact;
import dev.federation.api.facts.StorageClassFact;
import dev.federation.api.facts.VolumeFact;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A snapshot's facts other than nodes and pods: what admission and the volume rules look up. */
public final class ClusterObjects {
    private static final String NAMESPACE_NAME = "kubernetes.io/metadata.name";

    private final Map<String, NavigableMap<String, Fact>> byKind = new HashMap<>();

    /** The last admission result, because one decision admits its pod several times. Any change clears it. */
    private @Nullable Admitted last;

    /** Built on first use after a volume has changed. */
    private @Nullable Map<String, List<VolumeFact>> volumesByClaim;

    private record Admitted(PodTemplate written, IncomingPod pod) {}

    /** The template after admission, cached. The admission function must depend only on these objects. */
    public IncomingPod admitted(PodTemplate template, BiFunction<PodTemplate, ClusterObjects, IncomingPod> admission) {
        if (last == null || !last.written().equals(template)) {
            last = new Admitted(template, admission.apply(template, this));
        }
        return last.pod();
    }

    /** Empty until an agent has reported it, and for a snapshot that was loaded from a dump. */
    public Optional<MemberFact> member() {
        return find(MemberFact.KIND, "").map(MemberFact.class::cast);
    }

    public Optional<NamespaceFact> namespace(String name) {
        return find(NamespaceFact.KIND, name).map(NamespaceFact.class::cast);
    }

    /** A namespace that does not exist yet gets the name label that Kubernetes gives every namespace. */
    public Map<String, String> labelsOfNamespace(String name) {
        return namespace(name).map(NamespaceFact::labels).orElseGet(() -> Map.of(NAMESPACE_NAME, name));
    }

    public List<ServiceFact> services(String namespace) {
        return in(ServiceFact.KIND, namespace, ServiceFact.class);
    }

    /** In the order of their names. */
    public List<LimitRangeFact> limitRanges(String namespace) {
        return in(LimitRangeFact.KIND, namespace, LimitRangeFact.class);
    }

    public List<QuotaFact> quotas(String namespace) {
        return in(QuotaFact.KIND, namespace, QuotaFact.class);
    }

    public Optional<RuntimeClassFact> runtimeClass(String name) {
        return find(RuntimeClassFact.KIND, name).map(RuntimeClassFact.class::cast);
    }

    public Optional<ClaimFact> claim(String id) {
        return find(ClaimFact.KIND, id).map(ClaimFact.class::cast);
    }

    /** The PVCs whose ids begin with the prefix. */
    public Stream<ClaimFact> claimsFrom(String prefix) {
        return all(ClaimFact.KIND).subMap(prefix, prefix + Character.MAX_VALUE).values().stream()
                .map(ClaimFact.class::cast);
    }

    public Optional<VolumeFact> volume(String name) {
        return find(VolumeFact.KIND, name).map(VolumeFact.class::cast);
    }

    /** The volumes whose {@code claimRef} is the PVC with this id or, for an empty id, is unset. Smallest first. */
    public List<VolumeFact> volumesOf(String claim) {
        if (volumesByClaim == null) {
            volumesByClaim = all(VolumeFact.KIND).values().stream()
                    .map(VolumeFact.class::cast)
                    .sorted(Comparator.comparingLong(volume -> volume.offer().bytes()))
                    .collect(Collectors.groupingBy(VolumeFact::claim));
        }
        return volumesByClaim.getOrDefault(claim, List.of());
    }

    public Optional<StorageClassFact> storageClass(String name) {
        return find(StorageClassFact.KIND, name).map(StorageClassFact.class::cast);
    }

    /** If several classes are marked as default, the newest wins, and then the first by name. */
    public Optional<StorageClassFact> defaultStorageClass() {
        return all(StorageClassFact.KIND).values().stream()
                .map(StorageClassFact.class::cast)
                .filter(StorageClassFact::isDefault)
                .min(Comparator.comparingLong(StorageClassFact::createdAt)
                        .reversed()
                        .thenComparing(StorageClassFact::name));
    }

    Stream<Fact> facts() {
        return byKind.values().stream().flatMap(facts -> facts.values().stream());
    }

    /** Returns whether anything changed. */
    boolean put(Fact fact) {
        invalidateCaches(fact.key());
        return !fact.equals(byKind.computeIfAbsent(fact.key().kind(), unused -> new TreeMap<>())
                .put(fact.key().id(), fact));
    }

    /** Returns whether anything changed. */
    boolean remove(Fact.Key key) {
        invalidateCaches(key);
        return byKind.containsKey(key.kind()) && all(key.kind()).remove(key.id()) != null;
    }

    Optional<Fact> find(String kind, String id) {
        return Optional.ofNullable(all(kind).get(id));
    }

    private void invalidateCaches(Fact.Key key) {
        last = null;
        if (key.kind().equals(VolumeFact.KIND)) {
            volumesByClaim = null;
        }
    }

    /** The ids in a namespace are one range of keys, since '0' is the character after '/'. */
    private <T> List<T> in(String kind, String namespace, Class<T> type) {
        NavigableMap<String, Fact> facts = all(kind);
        return facts.isEmpty()
                ? List.of()
                : facts.subMap(namespace + "/", namespace + "0").values().stream()
                        .map(type::cast)
                        .toList();
    }

    private NavigableMap<String, Fact> all(String kind) {
        return byKind.getOrDefault(kind, Collections.emptyNavigableMap());
    }
}
