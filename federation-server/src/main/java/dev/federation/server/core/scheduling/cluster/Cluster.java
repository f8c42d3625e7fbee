package dev.federation.server.core.scheduling.cluster;

import dev.federation.api.facts.Feature;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.ServiceFact;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.fit.Ledger;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A member: its registration, its nodes with the room promised on them, and the object names in use there. */
public final class Cluster {
    private final Ledger ledger = new Ledger();
    private final NamesInUse names = new NamesInUse();
    private final Map<String, Map<String, List<LabelSelector>>> declaredServices = new HashMap<>();
    private Function<String, NamespaceTerms> namespaces = NamespaceTerms::plain;
    private Registration registration;
    private ClusterState state = ClusterState.PENDING;
    private long lastPicked;
    private Set<String> features = Feature.all();
    private @Nullable KeptRoom kept;

    public Cluster(Registration registration) {
        this.registration = registration;
    }

    public String name() {
        return registration.name();
    }

    public Registration registration() {
        return registration;
    }

    public void register(Registration changed) {
        registration = changed;
    }

    /** Sets the lookup for the terms that the fleet's admin has given each namespace. */
    public void join(Function<String, NamespaceTerms> fleetNamespaces) {
        namespaces = fleetNamespaces;
    }

    public NamespaceTerms termsOf(String namespace) {
        return namespaces.apply(namespace);
    }

    /** Whether the namespace's {@code clusterSelector} lets its work come here. */
    public boolean isOpenTo(String namespace) {
        return termsOf(namespace).clusterSelector().matches(registration.labels());
    }

    /** Whether both the bundle and its namespace select this cluster. */
    public boolean isSelectedBy(PlacementRequest request) {
        return isOpenTo(request.namespace())
                && request.placement().clusterSelector().matches(registration.labels());
    }

    public ClusterState state() {
        return state;
    }

    public void become(ClusterState next) {
        state = next;
    }

    /** The number of the fleet's last decision that chose this cluster; zero if none has. */
    public long lastPicked() {
        return lastPicked;
    }

    public void picked(long decision) {
        lastPicked = decision;
    }

    /** Whether the cluster's agent has the feature. Until an agent has connected, every feature is assumed. */
    public boolean has(Feature feature) {
        return features.contains(feature.id());
    }

    public void offer(Set<String> agentFeatures) {
        features = agentFeatures;
    }

    public Optional<KeptRoom> kept() {
        return Optional.ofNullable(kept);
    }

    public void keep(@Nullable KeptRoom room) {
        if (kept != null && !kept.equals(room)) {
            ledger.rulesChanged();
        }
        kept = room;
    }

    public Ledger ledger() {
        return ledger;
    }

    /**
     * Runs a what-if query on the cluster with the nodes that its autoscaler can add. Each pool adds at most one node
     * for each pod, so a large pool costs no more than the pods that could use it.
     */
    public <T> T scaledUpFor(int pods, Supplier<T> question) {
        int all = pods + ledger.podsWithoutNode();
        List<NodeFact> missing = registration.scalableNodes().stream()
                .flatMap(pool -> pool.missingFrom(ledger.model(), all).stream())
                .toList();
        return ledger.with(missing, question);
    }

    /** What one such pod requests, after this cluster's defaults. */
    public Resources requestsOf(PodTemplate pod) {
        return Admission.admit(pod, ledger.model().objects()).shape().requests();
    }

    /** The ids of the CronJobs among these whose runs could overlap, and so exceed the namespace's quota. */
    public Set<String> cronJobsUnderQuota(String namespace, List<PodSet> podSets) {
        Set<String> limited = termsOf(namespace).quota().amounts().keySet();
        return podSets.stream()
                .filter(pods -> pods.scaling() != null && pods.scaling().overlappingRuns())
                .filter(pods -> limited.stream()
                        .anyMatch(resource -> requestsOf(pods.template()).get(resource) > 0))
                .map(pods -> pods.ref().id())
                .collect(Collectors.toUnmodifiableSet());
    }

    /** What the cluster's agent allows; empty if no agent has ever connected. */
    public Optional<MemberFact> member() {
        return ledger.model().objects().member();
    }

    /** Records the selectors of a workload's Services here, which may not be in the snapshot yet. */
    public void declareServices(String namespace, String workload, List<LabelSelector> selectors) {
        ledger.rulesChanged(namespace);
        if (selectors.isEmpty()) {
            declaredServices.computeIfPresent(
                    namespace,
                    (unused, byWorkload) ->
                            byWorkload.remove(workload) != null && byWorkload.isEmpty() ? null : byWorkload);
        } else {
            declaredServices
                    .computeIfAbsent(namespace, unused -> new HashMap<>())
                    .put(workload, selectors);
        }
    }

    /** The selectors of the namespace's Services, both those in the snapshot and those only declared so far. */
    public Stream<LabelSelector> services(String namespace) {
        return Stream.concat(
                ledger.model().objects().services(namespace).stream().map(ServiceFact::selector),
                declaredServices.getOrDefault(namespace, Map.of()).values().stream()
                        .flatMap(List::stream));
    }

    public NamesInUse names() {
        return names;
    }
}
