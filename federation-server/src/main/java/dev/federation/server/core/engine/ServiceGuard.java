package dev.federation.server.core.engine;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import java.time.InstantSource;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Declines requests that would start a second copy of a service, or take one down, without their sender meaning to. */
public final class ServiceGuard {
    private final WorkloadCache workloads;
    private final InstantSource clock;

    ServiceGuard(WorkloadCache workloads, InstantSource clock) {
        this.workloads = workloads;
        this.clock = clock;
    }

    /**
     * For a workload whose name was derived from its bundle. Declines it if it is new and another workload in its
     * namespace has one of its services. The bundle is then an update of that other workload, whose first runnable has
     * changed or which was submitted under another name.
     */
    public void requireNoSecondCopy(WorkloadKey key, WorkloadSpec spec) {
        Set<ObjectRef> services = servicesOf(spec).collect(Collectors.toSet());
        if (services.isEmpty()
                || workloads.find(key).filter(known -> !known.settled()).isPresent()) {
            return;
        }
        workloads
                .all()
                .filter(other -> other.key().namespace().equals(key.namespace())
                        && other.idleSince().isEmpty()
                        && !other.deleting())
                .flatMap(other -> servicesOf(other.revision().spec())
                        .filter(services::contains)
                        .map(shared -> shared + " belongs to workload " + other.key()
                                + " already; to update that, apply" + " the bundle under the name "
                                + other.key().name()))
                .findFirst()
                .ifPresent(conflict -> {
                    throw new DeclinedException(DeclinedException.Why.CONFLICT, conflict);
                });
    }

    private static Stream<ObjectRef> servicesOf(WorkloadSpec spec) {
        return spec.podSets().stream().filter(pods -> !pods.finishes()).map(PodSet::ref);
    }

    /** Declines a cancellation that would leave nothing of a workload that serves. */
    public void requireToKeepServing(WorkloadKey key, Event.Cancelled request) {
        Workload workload = workloads.require(key);
        Workload after = Lifecycle.step(workload, request, clock.instant()).next();
        if (serves(workload) && (after == null || after.placed().stream().noneMatch(Attempt::mayRun))) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Workload " + key + " is not cancelled: it serves, and no update of it is under way");
        }
    }

    /** Whether one of its services has ready pods, is available, or was there before its latest revision. */
    private static boolean serves(Workload workload) {
        return workload.attempts(attempt -> attempt.mayRun() && !attempt.finishes()).stream()
                .anyMatch(attempt -> attempt.wasRevised()
                        || !attempt.isAt(workload.revision())
                        || attempt.wasDone()
                        || attempt.spec().podSets().stream()
                                .anyMatch(pods -> !pods.finishes() && attempt.readyPods(pods) > 0));
    }
}
