package dev.federation.server.core.journal;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Numbers the commits, and knows which numbers the database has.
 *
 * <p>Each load of the database starts a range at the time in microseconds, and commits count up from there. A restored
 * database therefore never uses a lost number again. However much it commits, that number stays in a gap:
 *
 * <pre>
 * before the restore   1000..1090   5000..5040           an agent has heard 5040
 * the backup           1000..1070
 * after the restore    1000..1070               9000..
 * </pre>
 */
public final class CommitNumbers {
    private final NavigableMap<Long, CommitRange> ranges = new TreeMap<>();
    private final long loadedAtMicros;

    /** Where this load's range starts; zero until its first commit. */
    private long first;

    /** The start of the last stored range in which a restore was noticed. */
    private long noticedFrom;

    private boolean restored;

    public CommitNumbers(Instant loadedAt) {
        loadedAtMicros = ChronoUnit.MICROS.between(Instant.EPOCH, loadedAt);
    }

    public void put(CommitRange range) {
        ranges.put(range.first(), range);
        if (range.restored()) {
            noticedFrom = Math.max(noticedFrom, range.first());
        }
    }

    /** Zero if there has been no commit. */
    public long last() {
        return ranges.isEmpty() ? 0 : ranges.lastEntry().getValue().last();
    }

    /** Whether the database lacks this commit, and no restore that was noticed earlier accounts for that. */
    public boolean isLost(long number) {
        Map.Entry<Long, CommitRange> range = ranges.floorEntry(number);
        return number > noticedFrom && (range == null || range.getValue().last() < number);
    }

    /** Records that a restore was noticed. The next commit stores that. */
    public void noticeRestore() {
        restored = true;
    }

    /** When the last restore that was noticed had been loaded; the epoch if there has been none. */
    public Instant lastRestore() {
        return Instant.EPOCH.plus(restored ? loadedAtMicros : noticedFrom, ChronoUnit.MICROS);
    }

    /** Whether a restore has been noticed since the database was loaded. */
    public boolean isRestored() {
        return restored;
    }

    Commit next() {
        long previous = last();
        long number = previous + 1;
        if (first == 0) {
            number = Math.max(number, loadedAtMicros);
            first = number;
        }
        CommitRange range = new CommitRange(first, number, restored);
        put(range);
        return new Commit(previous, range);
    }
}
