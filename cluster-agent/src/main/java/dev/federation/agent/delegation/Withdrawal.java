package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.member.Member;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report.Ending;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes an attempt back, in a way that shows whether a pod of a Pod or Job was ever bound.
 *
 * <p>Each unbound pod is deleted on condition that it is unchanged, and the API server binds no pod that is being
 * deleted. Then each Job is deleted without its pods, so that any it made meanwhile are there to be treated alike.
 * Suspending the Job would not do: its controller would delete pods, bound or not, behind our back.
 */
final class Withdrawal {
    private final Pass pass;
    private final History history;
    private final Delegation delegation;
    private final List<Delegation.Item> runOnce;

    Withdrawal(Pass pass, Delegation delegation) {
        this.pass = pass;
        this.history = pass.history();
        this.delegation = delegation;
        this.runOnce = delegation.objects().stream()
                .filter(item -> RunnableKind.of(item.ref())
                        .filter(RunnableKind::runsOnce)
                        .isPresent())
                .toList();
    }

    /** The attempt has started if all is applied and no pod is waiting to be bound. */
    Ending run(boolean started) {
        if (started && !history.withdrawing.get()) {
            return Ending.KEPT;
        }
        runOnce.forEach(this::lookForInherited);
        while (!runOnce.isEmpty() && !history.everBound.get() && takeBackSome()) {
            pass.proceed();
        }
        if (history.everBound.get() && !history.withdrawing.get() && !wasBegunBeforeARestart()) {
            return Ending.KEPT;
        }
        history.withdrawing.set(true);
        new Removal(pass, Order.allObjects(delegation), RemovalReason.WITHDRAWN).removeAll();
        boolean proved = runOnce.stream()
                .map(Delegation.Item::digest)
                .allMatch(digest -> history.takenBack.contains(digest) || !history.created.contains(digest));
        return proved && !history.everBound.get() ? Ending.WITHDRAWN : Ending.INTERRUPTED;
    }

    /** It cannot be kept once a Job was deleted without its pods, or a Pod before it was bound. */
    private boolean wasBegunBeforeARestart() {
        List<SeenPod> pods = runOnce.isEmpty() ? List.of() : pass.pods();
        boolean orphaned = pods.stream()
                .anyMatch(pod -> pod.isOf(RunnableKind.JOB)
                        && pod.metadata().controllerUid().isEmpty());
        return orphaned || runOnce.stream().anyMatch(item -> isTakenPod(item, pods));
    }

    private boolean isTakenPod(Delegation.Item item, List<SeenPod> pods) {
        return item.ref().kind().equals("Pod")
                && history.created.contains(item.digest())
                && pods.stream()
                        .filter(pod -> pod.metadata().digest().equals(item.digest()))
                        .allMatch(pod -> pod.metadata().terminating() && !pod.bound());
    }

    /** Returns whether to look again. The Jobs are read first: once they are gone, the list of pods is final. */
    private boolean takeBackSome() {
        List<SeenController> jobs = jobs();
        List<SeenPod> pods = pass.pods().stream().filter(SeenPod::runsOnce).toList();
        // A Job counts the pods that we delete as failed, so its counts tell something only until then.
        if (pods.stream().anyMatch(SeenPod::bound)
                || jobs.stream()
                        .anyMatch(job -> job.count("succeeded") > 0
                                || (!history.withdrawing.get() && job.count("failed") > 0))) {
            history.everBound.set(true);
            return false;
        }
        for (SeenPod pod : pods) {
            if (!pod.metadata().terminating()
                    && !delete(ResourceType.POD, pod.metadata(), pod.metadata().resourceVersion())) {
                return true;
            }
            history.takenBack.add(pod.metadata().digest());
        }
        boolean deleted = false;
        for (SeenController job : jobs) {
            if (!job.metadata().terminating() && delete(ResourceType.of(RunnableKind.JOB), job.metadata(), null)) {
                history.takenBack.add(job.metadata().digest());
                deleted = true;
            }
        }
        if (!deleted && !jobs.isEmpty()) {
            throw new NotYet("Job " + jobs.get(0).metadata().name() + " is still being deleted");
        }
        return deleted;
    }

    private List<SeenController> jobs() {
        List<SeenController> jobs = new ArrayList<>();
        for (Delegation.Item item : runOnce) {
            RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
            if (history.inherited.containsKey(item.ref())) {
                pass.requireNoCreateUnderWay(item.ref());
            }
            pass.requireNoCreateOvertaken(item.ref());
            if (kind == RunnableKind.JOB || history.inDoubt.containsKey(item.ref())) {
                Optional<ObjectNode> live =
                        pass.site().runnable(kind, pass.namespace(), item.ref().name(), pass.attempt());
                if (live.isEmpty()) {
                    pass.requireNoCreateUnderWay(item.ref());
                    continue;
                }
                history.inDoubt.remove(item.ref());
                history.created.add(Metadata.of(live.get()).digest());
                if (kind == RunnableKind.JOB) {
                    jobs.add(SeenController.of(kind, live.get()));
                }
            }
        }
        return jobs;
    }

    /** If it is absent, a create may be under way, unless it is known to have been created and has gone since. */
    private void lookForInherited(Delegation.Item item) {
        if (history.inherited.containsKey(item.ref())) {
            pass.read(ResourceType.of(RunnableKind.of(item.ref()).orElseThrow()), item.ref());
            if (history.created.contains(item.digest())) {
                history.inherited.remove(item.ref());
            }
        }
    }

    /** Returns false, having touched nothing, if the object has changed or gone. */
    private boolean delete(ResourceType type, Metadata object, @Nullable String resourceVersion) {
        pass.proceed();
        boolean before = history.withdrawing.getAndSet(true);
        Member.Propagation propagation =
                type.equals(ResourceType.POD) ? Member.Propagation.BACKGROUND : Member.Propagation.ORPHAN;
        try {
            pass.member()
                    .delete(
                            type,
                            object.namespace(),
                            object.name(),
                            new Member.Deletion(object.uid(), resourceVersion, propagation));
            return true;
        } catch (MemberException e) {
            if (!e.conflict() && !e.notFound()) {
                throw e;
            }
            history.withdrawing.set(before);
            return false;
        }
    }
}
