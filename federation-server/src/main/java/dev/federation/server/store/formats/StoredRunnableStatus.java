package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.map;

import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.RunnableStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an agent last reported of one runnable. */
record StoredRunnableStatus(
        StoredRef ref,
        String digest,
        StoredState state,
        int wantedPods,
        int readyPods,
        @Nullable String reason,
        @Nullable String message,
        @Nullable Integer exitCode,
        List<StoredPodStatus> pods,
        boolean autoscaled) {

    static StoredRunnableStatus of(RunnableStatus status) {
        return new StoredRunnableStatus(
                StoredRef.of(status.ref()),
                status.digest(),
                StoredState.of(status.state()),
                status.wantedPods(),
                status.readyPods(),
                status.reason(),
                status.message(),
                status.exitCode(),
                map(status.pods(), StoredPodStatus::of),
                status.autoscaled());
    }

    RunnableStatus toDomain() {
        return new RunnableStatus(
                ref.toDomain(),
                digest,
                state.toDomain(),
                wantedPods,
                readyPods,
                reason,
                message,
                exitCode,
                map(pods, StoredPodStatus::toDomain),
                autoscaled);
    }

    record StoredPodStatus(
            String name,
            @Nullable String node,
            String phase,
            @Nullable Integer exitCode,
            @Nullable String reason) {

        static StoredPodStatus of(PodStatus pod) {
            return new StoredPodStatus(pod.name(), pod.node(), pod.phase(), pod.exitCode(), pod.reason());
        }

        PodStatus toDomain() {
            return new PodStatus(name, node, phase, exitCode, reason);
        }
    }

    enum StoredState {
        ABSENT,
        PENDING,
        RUNNING,
        AVAILABLE,
        SUCCEEDED,
        FAILED;

        static StoredState of(RunnableStatus.State value) {
            return switch (value) {
                case ABSENT -> ABSENT;
                case PENDING -> PENDING;
                case RUNNING -> RUNNING;
                case AVAILABLE -> AVAILABLE;
                case SUCCEEDED -> SUCCEEDED;
                case FAILED -> FAILED;
            };
        }

        RunnableStatus.State toDomain() {
            return inverse(this, RunnableStatus.State.values(), StoredState::of);
        }
    }
}
