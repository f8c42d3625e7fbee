package dev.federation.server.feature.checks;

import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.runtime.loop.LoopParticipant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/**
 * Reports each check request as it opens and closes. It looks only at committed state, so that no check runs for a
 * revision that may yet be lost.
 */
@Component
@Order(LoopParticipant.CHECK_REQUESTS)
final class OpenCheckRequests implements LoopParticipant {
    /** Belongs to the loop's thread. */
    private final Set<CheckRequest> open = new HashSet<>();

    private final OpenCloseQueue<CheckRequest, Change> queue = new OpenCloseQueue<>();

    /** The workload is null if the request has closed. */
    record Change(CheckRequest request, @Nullable Workload workload) {}

    /** Allows only one subscriber. */
    Flux<Change> changes() {
        return queue.changes();
    }

    @Override
    public void restore(ControlPlane plane) {
        Set<CheckRequest> stale = new HashSet<>(open);
        List<Workload> withRequests = plane.workloads()
                .all()
                .filter(workload -> !Permits.requests(workload).isEmpty())
                .toList();
        withRequests.forEach(workload -> Permits.requests(workload).forEach(stale::remove));
        stale.forEach(this::close);
        withRequests.forEach(this::open);
    }

    @Override
    public void committed(TurnChanges committed) {
        for (WorkloadChange change : committed.workloads()) {
            if (change.before() != null) {
                List<CheckRequest> still = change.gone() ? List.of() : Permits.requests(change.after());
                Permits.requests(change.before()).stream()
                        .filter(request -> !still.contains(request))
                        .forEach(this::close);
            }
            if (!change.gone()) {
                open(change.after());
            }
        }
    }

    @Override
    public void retired() {
        List.copyOf(open).forEach(this::close);
    }

    private void open(Workload workload) {
        for (CheckRequest request : Permits.requests(workload)) {
            if (open.add(request)) {
                queue.opened(request, new Change(request, workload));
            }
        }
    }

    private void close(CheckRequest request) {
        if (open.remove(request)) {
            queue.closed(request, new Change(request, null));
        }
    }
}
