package dev.federation.server.core.scheduling.quota;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.Resources;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * What one namespace uses. Each runnable counts with the larger of its quota charge and its bound pods. So a pod counts
 * from the decision until the pod is gone, even if its workload is deleted first.
 */
public final class NamespaceUsage {
    private final Map<PodFact.Owner, RunnableUsage> runnables = new HashMap<>();
    private final Map<UUID, Map<PodFact.Owner, QuotaCharge>> charges = new HashMap<>();
    private final ResourceTotals now = new ResourceTotals();
    private final ResourceTotals most = new ResourceTotals();
    private final ResourceTotals terminating = new ResourceTotals();

    private static final class RunnableUsage {
        final ResourceTotals bound = new ResourceTotals();
        final ResourceTotals terminating = new ResourceTotals();
        QuotaCharge charge = QuotaCharge.NONE;

        QuotaCharge counted() {
            Resources pods = bound.positive();
            return charge.max(new QuotaCharge(pods, new PodCost(pods, 1)));
        }
    }

    /** What counts against the quota. */
    public Resources most() {
        return most.positive();
    }

    /** The usage without the pods that CronJobs and autoscalers have yet to create. */
    public Resources now() {
        return now.positive();
    }

    Resources terminating() {
        return terminating.positive();
    }

    /** What the runnable's live pods request beyond its charge. */
    Resources beyondCharge(PodFact.Owner owner) {
        RunnableUsage runnable = runnables.get(owner);
        if (runnable == null) {
            return Resources.NONE;
        }
        ResourceTotals live = new ResourceTotals();
        live.add(runnable.bound.positive(), 1);
        live.add(runnable.terminating.positive(), -1);
        live.add(runnable.charge.most().total(), -1);
        return live.positive();
    }

    public boolean isEmpty() {
        return runnables.isEmpty() && charges.isEmpty();
    }

    public Map<PodFact.Owner, QuotaCharge> chargesOf(UUID workload) {
        return charges.getOrDefault(workload, Map.of());
    }

    /** Records what each of a workload's runnables costs. Returns whether any of them now counts for less. */
    public boolean charge(UUID workload, Map<PodFact.Owner, QuotaCharge> next) {
        Set<PodFact.Owner> owners = new HashSet<>(chargesOf(workload).keySet());
        owners.addAll(next.keySet());
        charges.compute(workload, (id, before) -> next.isEmpty() ? null : next);
        boolean less = false;
        for (PodFact.Owner owner : owners) {
            less |= change(owner, runnable -> runnable.charge = next.getOrDefault(owner, QuotaCharge.NONE));
        }
        return less;
    }

    /** Counts a bound pod, or with the sign -1 takes it away. */
    public void count(PodFact pod, int sign) {
        Resources requests = pod.shape().requests();
        change(requireNonNull(pod.owner()), runnable -> {
            runnable.bound.add(requests, sign);
            runnable.terminating.add(pod.terminating() ? requests : Resources.NONE, sign);
        });
        if (pod.terminating()) {
            terminating.add(requests, sign);
        }
    }

    private boolean change(PodFact.Owner owner, Consumer<RunnableUsage> change) {
        RunnableUsage runnable = runnables.computeIfAbsent(owner, unused -> new RunnableUsage());
        QuotaCharge before = runnable.counted();
        change.accept(runnable);
        QuotaCharge after = runnable.counted();
        if (runnable.bound.isEmpty() && runnable.charge.equals(QuotaCharge.NONE)) {
            runnables.remove(owner);
        }
        if (after.equals(before)) {
            return false;
        }
        now.add(before.now(), -1);
        now.add(after.now(), 1);
        Resources was = before.most().total();
        Resources is = after.most().total();
        most.add(was, -1);
        most.add(is, 1);
        return was.amounts().keySet().stream().anyMatch(resource -> is.get(resource) < was.get(resource));
    }
}
