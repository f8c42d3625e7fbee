package dev.federation.agent.reconcile.remove;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.AttemptMemory;
import dev.federation.agent.reconcile.shared.AttemptOrder;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RemovalReason;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report.Ending;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Withdraws an attempt in a way that proves whether any pod of its Pods and Jobs was ever bound.
 *
 * <p>Each unbound pod is deleted on condition that it is unchanged, and the API server binds no pod that is being
 * deleted. Then each Job is deleted without its pods, so that any pod it made meanwhile can be treated the same way.
 * Suspending the Job would not do: its controller would delete pods, bound or not, without our seeing which.
 */
final class AttemptWithdrawer {
    private final ReconcilePass pass;
    private final AttemptMemory memory;
    private final Delegation delegation;
    private final List<Delegation.Item> runOnce;

    AttemptWithdrawer(ReconcilePass pass, Delegation delegation) {
        this.pass = pass;
        this.memory = pass.memory();
        this.delegation = delegation;
        this.runOnce = delegation.objects().stream()
                .filter(item -> RunnableKind.of(item.ref())
                        .filter(RunnableKind::runsOnce)
                        .isPresent())
                .toList();
    }

    /** {@code started} says that all is applied and no pod waits to be bound. Such an attempt is kept. */
    Ending run(boolean started) {
        if (started && !memory.withdrawing.get()) {
            return Ending.KEPT;
        }
        runOnce.forEach(this::checkPreRestartCreate);
        while (!runOnce.isEmpty() && !memory.everBound.get() && deleteUnbound()) {
            pass.requireCurrentOrder();
        }
        if (memory.everBound.get() && !memory.withdrawing.get() && !wasBegunBeforeARestart()) {
            return Ending.KEPT;
        }
        memory.withdrawing.set(true);
        new ObjectRemover(pass, AttemptOrder.allObjects(delegation), RemovalReason.WITHDRAWN).removeAll();
        boolean proved = runOnce.stream()
                .map(Delegation.Item::digest)
                .allMatch(digest -> memory.withdrawn.contains(digest) || !memory.created.contains(digest));
        return proved && !memory.everBound.get() ? Ending.WITHDRAWN : Ending.INTERRUPTED;
    }

    /**
     * Whether the agent's previous process had begun the withdrawal, by deleting a Job without its pods or a Pod before
     * it was bound. The attempt can then no longer be kept.
     */
    private boolean wasBegunBeforeARestart() {
        List<ObservedPod> pods = runOnce.isEmpty() ? List.of() : pass.pods();
        boolean orphaned = pods.stream()
                .anyMatch(pod -> pod.isOf(RunnableKind.JOB)
                        && pod.metadata().controllerUid().isEmpty());
        return orphaned || runOnce.stream().anyMatch(item -> isWithdrawnPod(item, pods));
    }

    private boolean isWithdrawnPod(Delegation.Item item, List<ObservedPod> pods) {
        return item.ref().kind().equals("Pod")
                && memory.created.contains(item.digest())
                && pods.stream()
                        .filter(pod -> pod.metadata().digest().equals(item.digest()))
                        .allMatch(pod -> pod.metadata().terminating() && !pod.bound());
    }

    /**
     * Deletes unbound pods, then their Jobs, and returns whether to look again. The Jobs are read before the pods: once
     * the Jobs are gone, the list of pods is final.
     */
    private boolean deleteUnbound() {
        List<ObservedController> jobs = jobs();
        List<ObservedPod> pods =
                pass.pods().stream().filter(ObservedPod::runsOnce).toList();
        // A Job counts the pods that we delete as failed, so its failures prove a binding only until we delete one.
        if (pods.stream().anyMatch(ObservedPod::bound)
                || jobs.stream()
                        .anyMatch(job ->
                                job.count("succeeded") > 0 || (!memory.withdrawing.get() && job.count("failed") > 0))) {
            memory.everBound.set(true);
            return false;
        }
        for (ObservedPod pod : pods) {
            if (!pod.metadata().terminating()
                    && !delete(ResourceType.POD, pod.metadata(), pod.metadata().resourceVersion())) {
                return true;
            }
            memory.withdrawn.add(pod.metadata().digest());
        }
        boolean deleted = false;
        for (ObservedController job : jobs) {
            if (!job.metadata().terminating() && delete(ResourceType.of(RunnableKind.JOB), job.metadata(), null)) {
                memory.withdrawn.add(job.metadata().digest());
                deleted = true;
            }
        }
        if (!deleted && !jobs.isEmpty()) {
            throw new RetryLaterException("Job " + jobs.get(0).metadata().name() + " is still being deleted");
        }
        return deleted;
    }

    private List<ObservedController> jobs() {
        List<ObservedController> jobs = new ArrayList<>();
        for (Delegation.Item item : runOnce) {
            RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
            if (memory.preRestartCreates.containsKey(item.ref())) {
                pass.requireNoCreateUnderWay(item.ref());
            }
            pass.requireNoDuplicateCreate(item.ref());
            if (kind == RunnableKind.JOB || memory.unansweredCreates.containsKey(item.ref())) {
                Optional<ObjectNode> live = pass.cluster()
                        .runnable(kind, pass.namespace(), item.ref().name(), pass.attempt());
                if (live.isEmpty()) {
                    pass.requireNoCreateUnderWay(item.ref());
                    continue;
                }
                memory.unansweredCreates.remove(item.ref());
                memory.created.add(ObservedMetadata.of(live.get()).digest());
                if (kind == RunnableKind.JOB) {
                    jobs.add(ObservedController.of(kind, live.get()));
                }
            }
        }
        return jobs;
    }

    /**
     * Looks for a Pod or Job that the previous process may have sent. If it is absent, that create may still be in
     * flight, unless the object is known to have been created and deleted since.
     */
    private void checkPreRestartCreate(Delegation.Item item) {
        if (memory.preRestartCreates.containsKey(item.ref())) {
            pass.read(ResourceType.of(RunnableKind.of(item.ref()).orElseThrow()), item.ref());
            if (memory.created.contains(item.digest())) {
                memory.preRestartCreates.remove(item.ref());
            }
        }
    }

    /** Returns false, having touched nothing, if the object has changed or gone. */
    private boolean delete(ResourceType type, ObservedMetadata object, @Nullable String resourceVersion) {
        pass.requireCurrentOrder();
        boolean before = memory.withdrawing.getAndSet(true);
        KubeApi.Propagation propagation =
                type.equals(ResourceType.POD) ? KubeApi.Propagation.BACKGROUND : KubeApi.Propagation.ORPHAN;
        try {
            pass.kubeApi()
                    .delete(
                            type,
                            object.namespace(),
                            object.name(),
                            new KubeApi.Deletion(object.uid(), resourceVersion, propagation));
            return true;
        } catch (KubeApiException e) {
            if (!e.conflict() && !e.notFound()) {
                throw e;
            }
            memory.withdrawing.set(before);
            return false;
        }
    }
}
