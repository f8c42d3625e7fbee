package dev.federation.server.runtime.loop;

import static java.util.Objects.requireNonNull;

import dev.federation.api.rest.AuditEntry;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.http.audit.AuditedRequest;
import dev.federation.server.http.problem.ApiProblem;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A piece of work for the loop, whose caller hears the result only once the turn is committed. */
final class LoopCall<T> {
    private final @Nullable WorkloadKey subject;
    private final Function<ControlPlane, Optional<T>> work;
    private final Sinks.One<T> reply = Sinks.one();
    private @Nullable AuditedRequest request;
    private List<AuditEntry> entries = List.of();
    private Runnable answer = () -> {};

    /** The subject is the workload that the work needs in memory, if there is one. */
    LoopCall(@Nullable WorkloadKey subject, Function<ControlPlane, Optional<T>> work) {
        this.subject = subject;
        this.work = work;
    }

    Stream<WorkloadKey> subject() {
        return Stream.ofNullable(subject);
    }

    /** Must be called before the call is handed to the loop. */
    void madeFor(AuditedRequest audited) {
        request = audited;
    }

    /** The audit entries to commit with the turn in which the call has run. */
    Stream<AuditEntry> auditEntry() {
        return entries.stream();
    }

    Mono<T> reply() {
        return reply.asMono();
    }

    void run(ControlPlane plane) {
        try {
            Optional<T> result = work.apply(plane);
            if (request != null) {
                entries = request.done(subject == null ? null : subject.name());
            }
            answer = () -> result.ifPresentOrElse(reply::tryEmitValue, reply::tryEmitEmpty);
        } catch (DeclinedException declined) {
            answer = () -> fail(
                    switch (declined.why()) {
                        case NOT_FOUND -> ApiProblem.notFound(requireNonNull(declined.getMessage()));
                        case UNPROCESSABLE -> ApiProblem.unprocessable(requireNonNull(declined.getMessage()));
                        case TOO_MANY -> ApiProblem.tooMany(requireNonNull(declined.getMessage()));
                        case CONFLICT -> ApiProblem.conflict(requireNonNull(declined.getMessage()));
                    });
        }
    }

    void answer() {
        answer.run();
    }

    /** Has no effect on a call that has been answered. */
    void fail(ApiProblem problem) {
        reply.tryEmitError(problem);
    }
}
