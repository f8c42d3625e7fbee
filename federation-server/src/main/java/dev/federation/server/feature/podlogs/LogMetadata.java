package dev.federation.server.feature.podlogs;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a workload's stored log begins and ends, and who writes it. A line's number is how many came before it, in any
 * run.
 *
 * @param revision the latest that has written to it
 * @param spread whether this run's lines may come from several clusters
 * @param epoch the highest that a part has had
 * @param runLine the first of this run
 * @param firstLine the first that is still kept
 */
record LogMetadata(
        int revision,
        boolean spread,
        long epoch,
        List<Part> parts,
        long runLine,
        long firstLine,
        long endLine,
        long endByte) {
    /**
     * One attempt's share in the log.
     *
     * @param revision the one that the attempt was running when it last wrote
     * @param epoch new each time that the attempt opens the log
     */
    record Part(int attempt, int revision, long epoch, boolean complete) {
        static Part of(Attempt attempt, long epoch, boolean complete) {
            return new Part(attempt.number(), attempt.order().revision().number(), epoch, complete);
        }
    }

    /** A part that is complete is not that of a later revision in the same attempt. */
    Optional<Part> partOf(Attempt attempt) {
        return parts.stream()
                .filter(part -> part.attempt() == attempt.number())
                .filter(part -> !part.complete()
                        || part.revision() == attempt.order().revision().number())
                .findFirst();
    }

    boolean hasAllOf(Attempt attempt) {
        return partOf(attempt).filter(Part::complete).isPresent();
    }

    /** Whether it is the log of the workload's latest run. */
    boolean isShownFor(Workload workload) {
        return (spread && revision == workload.revision().number())
                || partsOf(workload)
                        .anyMatch(part -> !part.complete() || workload.outcome() != null || workload.deleting());
    }

    /**
     * Whether the attempt's lines belong to this run. Only a new revision can end that of a spread workload, or of a
     * CronJob, whose earlier runs are not repeated where it moves to.
     */
    boolean isContinuedBy(Workload workload, Attempt attempt) {
        return LogSources.isSpread(workload)
                ? attempt.order().revision().number() <= revision
                        || partsOf(workload).anyMatch(part -> !part.complete())
                : partOf(attempt).isPresent()
                        || (AttemptProgress.hasCronJob(attempt)
                                && attempt.order().revision().number() <= revision);
    }

    /** Whether the attempt goes on with the log of another, which has not sent its end and now never will. */
    boolean isTakenOverBy(Workload workload, Attempt attempt) {
        return !LogSources.isSpread(workload)
                && isContinuedBy(workload, attempt)
                && partOf(attempt).isEmpty()
                && parts.stream().anyMatch(part -> !part.complete());
    }

    LogMetadata ofNewRun() {
        return new LogMetadata(0, false, epoch, parts, endLine, endLine, endLine, endByte);
    }

    /** Gives the attempt its part, and forgets the attempts that will write no more. */
    LogMetadata openedBy(Workload workload, Attempt attempt) {
        boolean shared = LogSources.isSpread(workload);
        List<Part> kept = parts.stream()
                .filter(part ->
                        shared && workload.attempts().stream().anyMatch(other -> other.number() == part.attempt()))
                .toList();
        return new LogMetadata(revision, spread || shared, epoch + 1, kept, runLine, firstLine, endLine, endByte)
                .appendedBy(Part.of(attempt, epoch + 1, hasAllOf(attempt)), endLine, endByte);
    }

    /** After that part has written up to there. */
    LogMetadata appendedBy(Part writer, long toLine, long toByte) {
        List<Part> all = Stream.concat(
                        parts.stream().filter(part -> part.attempt() != writer.attempt()), Stream.of(writer))
                .toList();
        return new LogMetadata(
                Math.max(revision, writer.revision()), spread, epoch, all, runLine, firstLine, toLine, toByte);
    }

    private Stream<Part> partsOf(Workload workload) {
        return LogSources.of(workload).stream().flatMap(attempt -> partOf(attempt).stream());
    }
}
