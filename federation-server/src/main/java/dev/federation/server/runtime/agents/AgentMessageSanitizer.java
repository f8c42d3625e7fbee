package dev.federation.server.runtime.agents;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Feature;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogText;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds an agent's message before the loop sees it, with each text on one line and of bounded length, and numbers in
 * range. A missing field fails here, which closes only that agent's connection. In the loop it would affect all agents.
 */
final class AgentMessageSanitizer {
    private static final int MAX_TEXT = 2000;
    private static final int MAX_NAME = 300;
    private static final int MAX_PODS = 150_000;
    /** Ten times what an agent sends. The limits keep one message from holding up the loop. */
    private static final int MAX_FACTS_IN_DELTA = 10_000;

    private static final int MAX_REPORTS_IN_DELTA = 1000;
    private static final int MAX_ATTEMPT = 1_000_000_000;
    private static final Duration MAX_EVENT_AGE = Duration.ofDays(365);
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cs}]+");

    private AgentMessageSanitizer() {}

    static AgentMessage.Hello of(AgentMessage.Hello hello) {
        return new AgentMessage.Hello(
                hello.protocol(),
                name(hello.agentVersion()),
                name(hello.clusterUid()),
                Feature.all().stream().filter(hello.features()::contains).collect(Collectors.toUnmodifiableSet()),
                hello.lastCommits());
    }

    static AgentMessage.Heartbeat of(AgentMessage.Heartbeat heartbeat) {
        return new AgentMessage.Heartbeat(optional(heartbeat.problem()));
    }

    static AgentMessage.Delta of(AgentMessage.Delta delta, Instant now) {
        requireAtMost(
                MAX_FACTS_IN_DELTA, delta.changed().size() + delta.removed().size(), "facts in a delta");
        requireAtMost(MAX_REPORTS_IN_DELTA, delta.reports().size(), "reports in a delta");
        return new AgentMessage.Delta(
                delta.sequence(),
                List.copyOf(delta.changed()),
                List.copyOf(delta.removed()),
                delta.reports().stream().map(report -> of(report, now)).toList());
    }

    static AgentMessage.Answer of(AgentMessage.Answer answer) {
        if (answer.reply() instanceof AgentReply.Surveyed survey) {
            if (survey.objects().size() > AgentReply.Surveyed.MAX_OBJECTS) {
                throw new IllegalArgumentException(
                        "a survey has more than " + AgentReply.Surveyed.MAX_OBJECTS + " objects");
            }
            return new AgentMessage.Answer(
                    answer.id(),
                    new AgentReply.Surveyed(
                            survey.objects().stream()
                                    .map(AgentMessageSanitizer::of)
                                    .toList(),
                            survey.unchecked().stream()
                                    .map(AgentMessageSanitizer::name)
                                    .toList()));
        }
        if (answer.reply() instanceof AgentReply.StraysRemoved removed) {
            return new AgentMessage.Answer(answer.id(), new AgentReply.StraysRemoved(optional(removed.objection())));
        }
        if (answer.reply() instanceof AgentReply.Logs logs) {
            return new AgentMessage.Answer(
                    answer.id(),
                    new AgentReply.Logs(
                            logs.texts().stream().map(AgentMessageSanitizer::of).toList(),
                            logs.positions().stream()
                                    .map(AgentMessageSanitizer::of)
                                    .toList(),
                            requireNonNull(logs.progress())));
        }
        return new AgentMessage.Answer(
                answer.id(),
                answer.reply() instanceof AgentReply.Unavailable unavailable
                        ? new AgentReply.Unavailable(line(unavailable.why()))
                        : of((AgentReply.KeptnStatus) answer.reply()));
    }

    private static AgentReply.KeptnStatus of(AgentReply.KeptnStatus status) {
        AgentReply.KeptnStatus.Owner owner = status.owner();
        return new AgentReply.KeptnStatus(
                name(status.evaluation()),
                owner == null
                        ? null
                        : new AgentReply.KeptnStatus.Owner(
                                name(owner.object()),
                                owner.images().stream()
                                        .map(AgentMessageSanitizer::line)
                                        .toList(),
                                owner.newer()));
    }

    static String line(String text) {
        return cut(text, MAX_TEXT);
    }

    private static Report of(Report report, Instant now) {
        AttemptId attempt = requireNonNull(report.attempt());
        if (report instanceof Report.Progress progress) {
            requireAtMost(BundleReader.MAX_OBJECTS, progress.runnables().size(), "runnables in a report");
            Report.Refusal refusal = progress.refusal();
            return new Report.Progress(
                    attempt,
                    progress.revision(),
                    progress.applied(),
                    requireNonNull(progress.start()),
                    refusal == null
                            ? null
                            : new Report.Refusal(name(refusal.reason()), line(refusal.message()), refusal.everywhere()),
                    progress.runnables().stream().map(AgentMessageSanitizer::of).toList(),
                    progress.droppedRemain(),
                    progress.sequence());
        }
        if (report instanceof Report.Removing removing) {
            return new Report.Removing(attempt, line(removing.waitingFor()));
        }
        if (report instanceof Report.Reservation reservation) {
            return new Report.Reservation(attempt, requireNonNull(reservation.room()), optional(reservation.message()));
        }
        if (report instanceof Report.Observed event) {
            boolean plausible =
                    event.at().isAfter(now.minus(MAX_EVENT_AGE)) && event.at().isBefore(now);
            return new Report.Observed(
                    attempt,
                    name(event.uid()),
                    plausible ? event.at() : now,
                    name(event.object()),
                    name(event.reason()),
                    line(event.message()));
        }
        return new Report.Ended(attempt, requireNonNull(((Report.Ended) report).ending()));
    }

    private static RunnableStatus of(RunnableStatus status) {
        ObjectRef ref = new ObjectRef(
                name(status.ref().apiVersion()),
                name(status.ref().kind()),
                name(status.ref().name()),
                optional(status.ref().otherNamespace()));
        List<PodStatus> pods = status.pods().stream()
                .limit(RunnableStatus.MAX_PODS)
                .map(pod -> new PodStatus(
                        name(pod.name()),
                        optional(pod.node()),
                        name(pod.phase()),
                        pod.exitCode(),
                        optional(pod.reason())))
                .toList();
        return new RunnableStatus(
                ref,
                name(status.digest()),
                requireNonNull(status.state()),
                count(status.wantedPods()),
                count(status.readyPods()),
                optional(status.reason()),
                optional(status.message()),
                status.exitCode(),
                pods,
                status.autoscaled());
    }

    private static MarkedObject of(MarkedObject object) {
        ObjectRef ref = object.ref();
        return new MarkedObject(
                name(object.namespace()),
                new ObjectRef(name(ref.apiVersion()), name(ref.kind()), name(ref.name())),
                name(object.uid()),
                new AttemptId(
                        object.attempt().workload(),
                        Math.max(1, Math.min(object.attempt().number(), MAX_ATTEMPT))),
                name(object.digest()),
                object.kept());
    }

    /** The lines stay as they are. They are stored as bytes, and only ever sent to those who may read the workload. */
    private static LogText of(LogText text) {
        ByteBuffer lines = text.lines();
        if (!lines.hasRemaining() || lines.get(lines.limit() - 1) != '\n') {
            throw new IllegalArgumentException("a log's text must end with a newline");
        }
        return new LogText(name(text.pod()), name(text.container()), lines);
    }

    private static LogPosition of(LogPosition position) {
        return new LogPosition(
                name(position.podUid()),
                name(position.pod()),
                name(position.container()),
                position.run(),
                position.at(),
                position.lines(),
                requireNonNull(position.state()));
    }

    private static void requireAtMost(int limit, int count, String what) {
        if (count > limit) {
            throw new IllegalArgumentException("the limit is " + limit + " " + what);
        }
    }

    private static int count(int pods) {
        return Math.max(0, Math.min(pods, MAX_PODS));
    }

    private static @Nullable String optional(@Nullable String text) {
        return text == null ? null : line(text);
    }

    private static String name(String text) {
        return cut(text, MAX_NAME);
    }

    private static String cut(String text, int length) {
        return CONTROLS.matcher(text.length() > length ? text.substring(0, length) + "..." : text)
                .replaceAll(" ");
    }
}
