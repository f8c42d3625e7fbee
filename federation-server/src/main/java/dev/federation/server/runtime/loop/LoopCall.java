package dev.federation.server.runtime.loop;

import static java.util.Objects.requireNonNull;

import dev.federation.api.rest.AuditEntry;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.engine.TurnLoop;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.WorkloadFailure;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.http.audit.AuditedRequest;
import dev.federation.server.http.problem.ApiProblem;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A piece of work for the loop, whose caller hears the result only once the turn is committed. */
final class LoopCall<T> implements TurnLoop.Call {
    private static final Logger LOG = LoggerFactory.getLogger(LoopCall.class);

    private final @Nullable WorkloadKey subject;
    private final Function<ControlPlane, Optional<T>> work;
    private final Sinks.One<T> reply = Sinks.one();
    private @Nullable AuditedRequest request;
    private List<AuditEntry> entries = List.of();
    private Runnable answer = () -> {};

    /** Whether the subject was set aside already and the work has left it alone, so that the work's answer stands. */
    private boolean subjectWasSetAside;

    /** The subject is the workload that the work needs in memory, if there is one. */
    LoopCall(@Nullable WorkloadKey subject, Function<ControlPlane, Optional<T>> work) {
        this.subject = subject;
        this.work = work;
    }

    @Override
    public Optional<WorkloadKey> subject() {
        return Optional.ofNullable(subject);
    }

    /** Must be called before the call is handed to the loop. */
    void madeFor(AuditedRequest audited) {
        request = audited;
    }

    /** The audit entries to commit with the turn in which the call has run. */
    Stream<AuditEntry> auditEntries() {
        return entries.stream();
    }

    @Override
    public boolean needsCommit() {
        return !entries.isEmpty();
    }

    Mono<T> reply() {
        return reply.asMono();
    }

    /** Throws only if the work has failed half way, which leaves the plane unusable. */
    @Override
    public void run(ControlPlane plane) {
        long changesBefore = plane.changeCount();
        subjectWasSetAside = subject != null && plane.setAside().has(subject);
        try {
            Optional<T> result = work.apply(plane);
            subjectWasSetAside &= plane.changeCount() == changesBefore;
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
        } catch (WorkloadFailure halfWay) {
            throw halfWay;
        } catch (RuntimeException | StackOverflowError e) {
            if (plane.changeCount() != changesBefore) {
                if (subject == null) {
                    throw e;
                }
                throw new WorkloadFailure(subject, e);
            }
            LOG.error("A request failed, and has changed nothing", e);
            answer = () -> fail(internalError(describeFailure(e)));
        }
    }

    private String describeFailure(Throwable cause) {
        if (subject == null) {
            return "The request failed, and has changed nothing. The server's log has the cause";
        }
        return "The server failed on this request for workload " + subject + ", and has changed nothing."
                + " The same request is likely to fail again: change it, or delete the workload and submit it anew."
                + " Please report this bug, with the stack trace from the server's log. The cause is "
                + SetAsideChange.describe(cause);
    }

    /** If this turn has set the call's subject aside, what the call did may not have been stored. */
    @Override
    public void failIfSetAside(SetAsideChange change) {
        if (change.key().equals(subject) && !subjectWasSetAside && change.kind() != SetAsideChange.Kind.DELETED) {
            String cause = SetAsideChange.describe(change.cause());
            entries = List.of();
            answer = () -> fail(internalError(
                    change.kind() == SetAsideChange.Kind.DISCARDED
                            ? "Workload " + subject + " cannot be stored. The cause is " + cause
                            : SetAsideChange.refusal(change.key(), cause)));
        }
    }

    private static ApiProblem internalError(String detail) {
        return ApiProblem.of(HttpStatus.INTERNAL_SERVER_ERROR, detail);
    }

    @Override
    public void refuse() {
        fail(ApiProblem.tooMany("too many large, finished workloads are being changed at once"));
    }

    @Override
    public void answer() {
        answer.run();
    }

    /** Has no effect on a call that has been answered. */
    void fail(ApiProblem problem) {
        reply.tryEmitError(problem);
    }
}
