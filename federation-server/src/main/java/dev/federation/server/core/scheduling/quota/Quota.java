package dev.federation.server.core.scheduling.quota;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.Scaling;
import dev.federation.api.model.projection.Autoscalers;
import dev.federation.api.text.Quantities;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.pending.ExistingCopy;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Checks whether a namespace can afford more. Its messages do not say how much is in use or left: otherwise every pod
 * that ends would change the stored message of every waiting workload.
 */
public record Quota(NamespaceTerms terms, NamespaceUsage usage) {
    /** The runnable id of the single charge that all the candidates of a race share. */
    public static final String CANDIDATES = "candidates";

    /** Why the namespace cannot afford this much more. */
    public Optional<String> objection(Resources more) {
        return objection(more, Resources.NONE);
    }

    /** @param replaced what counts as used now, but gives way to the pods that are asked for */
    private Optional<String> objection(Resources more, Resources replaced) {
        Resources quota = terms.quota();
        Resources used = usage.most();
        List<String> lacking = new TreeMap<>(more.amounts())
                .entrySet().stream()
                        .filter(need -> need.getValue() > 0 && quota.amounts().containsKey(need.getKey()))
                        .filter(need -> need.getValue()
                                > quota.get(need.getKey()) - used.get(need.getKey()) + replaced.get(need.getKey()))
                        .map(need -> describe(need.getKey(), need.getValue(), quota.get(need.getKey())))
                        .toList();
        return lacking.isEmpty() ? Optional.empty() : Optional.of(over("it needs " + String.join("; and ", lacking)));
    }

    /** Why the namespace cannot afford these placements. An updated runnable is credited its present charge. */
    public Optional<String> objection(QueuedWorkload workload, List<Decision.Chosen> chosen) {
        ResourceTotals more = new ResourceTotals();
        ResourceTotals surplus = new ResourceTotals();
        Set<String> counted = new LinkedHashSet<>();
        for (Decision.Chosen one : chosen) {
            List<PodSet> podSets =
                    workload.variants().podSets(workload.request().podSets(), one.overrides());
            Optional<String> problem = uncountable(one.request(), podSets).or(() -> terminatingPodsObjection(one));
            if (problem.isPresent()) {
                return problem.map(this::over);
            }
            add(one, podSets, more, counted);
            surplus.add(surplusPods(one, podSets), 1);
        }
        return objection(more.positive(), surplus.positive())
                .map(why ->
                        counted.stream().limit(3).map(note -> ". " + note).collect(Collectors.joining("", why, "")));
    }

    /**
     * Whether the namespace could afford this extra candidate winning. Its overrides may cost more than the others'.
     */
    public boolean affordsCandidate(Decision.Chosen candidate) {
        ResourceTotals more = new ResourceTotals();
        add(candidate, candidate.request().podSets(), more, new HashSet<>());
        usage.chargesOf(candidate.workload().id()).forEach((owner, charge) -> {
            if (owner.runnable().equals(CANDIDATES)) {
                more.add(charge.most().total(), -1);
            }
        });
        return uncountable(candidate.request(), candidate.request().podSets()).isEmpty()
                && objection(more.positive()).isEmpty();
    }

    /** Adds what a placement costs to {@code more}, with a note wherever that exceeds what the replicas suggest. */
    private void add(Decision.Chosen one, List<PodSet> podSets, ResourceTotals more, Set<String> notes) {
        Set<ObjectRef> changed =
                one.request().podSets().stream().map(PodSet::ref).collect(Collectors.toSet());
        Map<String, PodCost> earlier = new HashMap<>(earlierCosts(one));
        ExistingCopy copy = one.workload().copyIn(one.cluster()).orElse(null);
        boolean dropsAutoscaler =
                copy != null && !autoscalers(one.request().objects()).containsAll(autoscalers(copy.objects()));
        for (PodSet pods : podSets) {
            PodCost before = requireNonNullElse(earlier.remove(pods.id()), PodCost.NONE);
            if (pods.kind().runsOnce() && !changed.contains(pods.ref())) {
                continue;
            }
            PodCost written = PodCost.of(pods, pods.replicas(), one.cluster());
            PodCost cost = written.duringUpdateFrom(before, pods.kind(), dropsAutoscaler);
            more.add(cost.total(), 1);
            more.add(before.total(), -1);
            if (cost.pods() != pods.replicas()) {
                notes.add(pods.describe() + " counts with the " + cost.pods() + " pods that it may have in "
                        + one.cluster().name());
            }
            if (!cost.each().equals(written.each()) && cost.pods() > before.pods()) {
                notes.add(pods.describe()
                        + " can make its new replicas from its earlier template; change that first, and then scale");
            }
            boolean rolls = copy != null
                    && !before.equals(PodCost.NONE)
                    && changed.contains(pods.ref())
                    && !copy.samePods().contains(pods.id());
            int surge = rolls && pods.scaling() != null ? pods.scaling().surgeBeyondDefault(cost.pods()) : 0;
            if (surge > 0) {
                more.add(written.each().times(surge), 1);
                notes.add("The maxSurge of " + pods.describe() + " counts where it is above "
                        + Scaling.DEFAULT_MAX_SURGE);
            }
        }
        // A dropped runnable stays until the new services are available. Without services, it is credited at once.
        Optional.ofNullable(one.request().running())
                .ifPresent(running -> running.owners()
                        .forEach(owner -> more.add(
                                earlier.getOrDefault(owner.runnable(), PodCost.NONE)
                                        .total(),
                                -1)));
    }

    /**
     * The live pods that the updated controllers have beyond their charge, as after a stuck rollout. These do not hold
     * the update back. They do not pay for growth either, or each stuck rollout would raise the quota by its surge.
     */
    private Resources surplusPods(Decision.Chosen one, List<PodSet> podSets) {
        ResourceTotals surplus = new ResourceTotals();
        one.workload()
                .copyIn(one.cluster())
                .ifPresent(copy -> podSets.stream()
                        .filter(pods -> !pods.kind().runsOnce())
                        .forEach(pods ->
                                surplus.add(usage.beyondCharge(new PodFact.Owner(copy.attempt(), pods.id())), 1)));
        return surplus.positive();
    }

    /** By pod set id, the present charge of the copy that a placement updates. */
    public Map<String, PodCost> earlierCosts(Decision.Chosen one) {
        AttemptId attempt =
                one.workload().copyIn(one.cluster()).map(ExistingCopy::attempt).orElse(null);
        return attempt == null
                ? Map.of()
                : usage.chargesOf(attempt.workload()).entrySet().stream()
                        .filter(charge -> charge.getKey().attempt().equals(attempt))
                        .collect(Collectors.toUnmodifiableMap(
                                charge -> charge.getKey().runnable(),
                                charge -> charge.getValue().most()));
    }

    /** The names of the autoscalers among these objects. */
    public static Set<String> autoscalers(List<NamedObject> objects) {
        return objects.stream()
                .map(NamedObject::ref)
                .filter(ref -> ref.groupKind().equals(Autoscalers.KIND))
                .map(ObjectRef::name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /**
     * An update is credited pods that are still terminating, so a series of updates could pile them up. It therefore
     * waits while such pods keep the namespace over its quota.
     */
    private Optional<String> terminatingPodsObjection(Decision.Chosen one) {
        if (!one.request().isUpdate()) {
            return Optional.empty();
        }
        Resources used = usage.most();
        Resources terminating = usage.terminating();
        return terms.quota().amounts().keySet().stream()
                .sorted()
                .filter(resource -> terminating.get(resource) > 0
                        && used.get(resource) > terms.quota().get(resource))
                .filter(resource -> one.request().podSets().stream()
                        .anyMatch(pods ->
                                one.cluster().requestsOf(pods.template()).get(resource) > 0))
                .findFirst()
                .map(resource -> "the update waits for terminating pods, with which the namespace uses more than its "
                        + Quantities.format(resource, terms.quota().get(resource)) + " " + resource);
    }

    /** Why the bundle could create pods that no charge would cover. */
    private static Optional<String> uncountable(PlacementRequest request, List<PodSet> podSets) {
        Set<String> strays = autoscalers(request.objects());
        for (PodSet pods : podSets) {
            Scaling scaling = pods.scaling();
            if (scaling == null) {
                // A revision of release 0.1.0 does not say what its autoscalers scale.
                strays.removeIf(any -> !pods.kind().runsOnce());
            } else if (scaling.kept()) {
                return Optional.of(pods.ref() + " or its autoscaler has helm.sh/resource-policy: keep, and"
                        + " would go on making pods that cannot be counted; remove that annotation");
            } else {
                strays.removeAll(scaling.autoscalers().keySet());
            }
        }
        return strays.stream()
                .findFirst()
                .map(name -> "HorizontalPodAutoscaler " + name
                        + " scales nothing in this bundle, so its pods cannot be counted; send it with what it scales");
    }

    private String over(String why) {
        return "Over the quota of namespace " + terms.namespace() + ": " + why;
    }

    private static String describe(String resource, long need, long quota) {
        String limit = Quantities.format(resource, quota);
        return Quantities.format(resource, need) + " " + resource
                + (need > quota
                        ? ", more than the whole " + limit
                        : ", but the quota of " + limit + " has less than that left");
    }
}
