package dev.federation.server.lifecycle;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.rest.CheckType;
import dev.federation.server.scheduling.fit.Wanted;
import dev.federation.server.scheduling.fleet.Request;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a workload needs of the queue, the ledger, its checks and the clock. All of it follows from its state. */
public final class Needs {
    private Needs() {}

    /** Empty unless its latest revision is waiting for a cluster. */
    public static Optional<Request> request(Workload workload) {
        if (!workload.isLive()
                || workload.doubt() != null
                || !workload.prospects().isEmpty()
                || Permitting.awaited(workload).isPresent()) {
            return Optional.empty();
        }
        Content content = workload.revision().content();
        Attempt attempt = workload.attempt();
        if (attempt == null) {
            return Optional.of(request(workload, content.podSets(), null, Map.of()));
        }
        if (attempt.goal() != Order.Goal.RUN
                || attempt.order().revision().number() == workload.revision().number()) {
            return Optional.empty();
        }
        // A runnable that does not change keeps the room that it has. A rerun only waits here to be asked its checks.
        List<PodSet> changed = content.podSets().stream()
                .filter(pods -> !workload.revision().afresh())
                .filter(pods -> !attempt.content().objects().contains(content.objectOf(pods)))
                .toList();
        Set<PodFact.Owner> replaced = attempt.content().podSets().stream()
                .filter(pods -> pods.kind().holdsRoom()
                        && !content.objects().contains(attempt.content().objectOf(pods)))
                .map(pods -> owner(workload.id(), attempt.number(), pods))
                .collect(Collectors.toSet());
        return Optional.of(request(
                workload,
                changed,
                new Request.Running(attempt.cluster(), replaced, attempt.order().pinned()),
                Map.of()));
    }

    /**
     * The cluster that the checks were asked about, from when the last has passed until the revision has gone to one.
     */
    public static Optional<String> releasedTo(Workload workload) {
        Permit permit = workload.permit();
        return Optional.ofNullable(permit.asking())
                .filter(unused -> workload.isLive() && permit.hasPassed() && !permit.granted())
                .filter(unused -> workload.doubt() == null)
                .map(Permit.Asking::cluster);
    }

    /** Present while its checks have been asked, and some have yet to pass. */
    public static Optional<Permit.Asking> permit(Workload workload) {
        return Permitting.awaited(workload).filter(unused -> workload.doubt() == null);
    }

    /** Which of {@link Holdup#REASONS} keeps its latest revision from going to a cluster, if any does. */
    public static Optional<String> waitsFor(Workload workload) {
        if (workload.doubt() != null) {
            return Optional.empty();
        }
        if (permit(workload).isPresent()) {
            return Optional.of(Holdup.CHECKS_PENDING);
        }
        if (!workload.candidates().isEmpty()) {
            return Optional.of(Holdup.NOT_RESERVED_YET);
        }
        boolean placed = workload.presence()
                .filter(Attempt::stands)
                .filter(attempt -> attempt.order().revision().number()
                        == workload.revision().number())
                .isPresent();
        Holdup why = workload.waiting().why();
        return placed || !workload.isLive()
                ? Optional.empty()
                : Optional.of(why == null ? Holdup.QUEUED : why.reason());
    }

    /** Whether it is in a race that has places left. */
    public static boolean moreCandidates(Workload workload) {
        int entered = workload.candidates().size();
        return entered > 0 && entered < workload.placement().candidates();
    }

    /** The checks that the server is to ask now. An external one is not asked. */
    public static List<Question> questions(Workload workload) {
        return permit(workload)
                .map(asking -> workload.permit().unpassed().stream()
                        .map(CheckState::rule)
                        .filter(rule -> rule.type() != CheckType.EXTERNAL)
                        .map(rule -> new Question(
                                workload.id(),
                                workload.key(),
                                workload.revision().number(),
                                rule.name(),
                                rule.edition(),
                                asking.cluster(),
                                asking.deadline()))
                        .toList())
                .orElse(List.of());
    }

    /** Whether an answer to the question is still wanted. */
    public static boolean awaits(Workload workload, Question question) {
        return questions(workload).stream()
                .anyMatch(open ->
                        open.id().equals(question.id()) && open.cluster().equals(question.cluster()));
    }

    /** What it would ask for if it left the cluster that it is in. */
    public static Request requestToMove(Workload workload) {
        return request(
                workload,
                workload.revision().content().podSets(),
                null,
                Map.of(workload.presence().orElseThrow().cluster(), "It is there now"));
    }

    /** The pods that an attempt should have now, by runnable. */
    public static Map<PodFact.Owner, Wanted> pods(UUID workload, Attempt attempt) {
        Map<PodFact.Owner, Wanted> wanted = new LinkedHashMap<>();
        if (attempt.takesRoom()) {
            for (PodSet pods : attempt.content().podSets()) {
                int count = pods.kind().holdsRoom() ? attempt.wantedPods(pods) : 0;
                if (count > 0) {
                    wanted.put(
                            owner(workload, attempt.number(), pods),
                            new Wanted(
                                    pods.template()
                                            .pinnedTo(attempt.order()
                                                    .pinnedOf(pods.ref().id())),
                                    count,
                                    attempt.order().revisedAt()));
                }
            }
        }
        return wanted;
    }

    /** The attempt that has finished, and whose clean-up waits for {@link Event.LogsStored}. */
    public static Optional<Attempt> logs(Workload workload) {
        return CleaningUp.finished(workload).filter(attempt -> !attempt.logsStored() && workload.doubt() == null);
    }

    /** When it next needs {@link Event.DeadlinePassed}. */
    public static Optional<Instant> deadline(Workload workload) {
        if (workload.doubt() != null) {
            return Optional.empty();
        }
        return Stream.of(
                        workload.presence().flatMap(SecondThoughts::startBy).stream(),
                        Queueing.giveUpAt(workload).stream(),
                        CleaningUp.dueAt(workload).stream(),
                        Permitting.awaited(workload).map(Permit.Asking::deadline).stream(),
                        workload.prospects().stream().map(Prospect::until),
                        workload.waiting().avoided().stream().map(Waiting.Avoided::until))
                .flatMap(Function.identity())
                .min(Comparator.naturalOrder());
    }

    public static PodFact.Owner owner(UUID workload, int attempt, PodSet pods) {
        return new PodFact.Owner(new AttemptId(workload, attempt), pods.ref().id());
    }

    private static Request request(
            Workload workload,
            List<PodSet> podSets,
            Request.@Nullable Running running,
            Map<String, String> alsoAvoided) {
        Content content = workload.revision().content();
        Inheritance inherited = workload.revision().inherited();
        Map<String, String> avoided = new HashMap<>();
        workload.waiting().avoided().forEach(cluster -> avoided.put(cluster.cluster(), cluster.why()));
        workload.abandoned()
                .forEach(old -> avoided.put(old.cluster(), "Attempt " + old.number() + " has yet to be removed there"));
        avoided.putAll(alsoAvoided);
        return new Request(
                workload.id(),
                workload.key().namespace(),
                workload.key().name(),
                workload.waiting().since(),
                content.placement(),
                podSets.stream().filter(pods -> !inherited.hasRun(pods.ref())).toList(),
                content.services(),
                content.objects(),
                avoided,
                running,
                CheckJobs.tie(workload)
                        .or(() -> inherited
                                .tie()
                                .filter(unused -> !workload.permit().granted()))
                        .orElse(null));
    }
}
