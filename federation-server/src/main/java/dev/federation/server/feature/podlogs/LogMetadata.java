package dev.federation.server.feature.podlogs;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a workload's stored log begins and ends, and which attempts write to it. Lines are numbered from 0, and the
 * numbers go on from one run to the next.
 *
 * @param revision the latest revision that has written to the log
 * @param spread whether this run's lines may come from several clusters
 * @param epoch the highest epoch that any part has had
 * @param runLine the number of this run's first line
 * @param firstLine the number of the first line that is still kept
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
     * One attempt's part in the log. It is stored as JSON, so the components must keep their names.
     *
     * @param revision the revision that the attempt was running when it last wrote
     * @param epoch raised each time that the attempt opens the log, which shuts out its earlier collector
     */
    record Part(int attempt, int revision, long epoch, boolean complete) {
        static Part of(Attempt attempt, long epoch, boolean complete) {
            return new Part(attempt.number(), attempt.order().revision(), epoch, complete);
        }
    }

    /** The attempt's part. A complete part does not count once the attempt runs a later revision. */
    Optional<Part> partOf(Attempt attempt) {
        return parts.stream()
                .filter(part -> part.attempt() == attempt.number())
                .filter(part ->
                        !part.complete() || part.revision() == attempt.order().revision())
                .findFirst();
    }

    boolean hasAllOf(Attempt attempt) {
        return partOf(attempt).filter(Part::complete).isPresent();
    }

    /** Whether this log belongs to the workload's latest run. */
    boolean isShownFor(Workload workload) {
        return (spread && revision == workload.revision().number())
                || partsOf(workload)
                        .anyMatch(part -> !part.complete() || workload.outcome() != null || workload.deleting());
    }

    /**
     * Whether the attempt's lines belong to the run that is stored. For a spread workload, only a new revision starts a
     * new run. The same holds for a CronJob, since the Jobs that it has run are not repeated in the cluster that it
     * moves to.
     */
    boolean isContinuedBy(Workload workload, Attempt attempt) {
        return LogSources.isSpread(workload)
                ? attempt.order().revision() <= revision || partsOf(workload).anyMatch(part -> !part.complete())
                : partOf(attempt).isPresent()
                        || (AttemptProgress.hasCronJob(attempt)
                                && attempt.order().revision() <= revision);
    }

    /** Whether the attempt continues the log of another attempt, whose last lines will now never arrive. */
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
                        shared && workload.placed().stream().anyMatch(other -> other.number() == part.attempt()))
                .toList();
        return new LogMetadata(revision, spread || shared, epoch + 1, kept, runLine, firstLine, endLine, endByte)
                .appendedBy(Part.of(attempt, epoch + 1, hasAllOf(attempt)), endLine, endByte);
    }

    /** The metadata after the writer has appended lines up to this line and byte. */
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
