package dev.federation.server.core.journal;

/**
 * A turn's place in the database's history.
 *
 * @param previous the number of the commit before it, or zero. If the database's last is another, this must fail
 * @param range to be stored in place of the one with the same start. It ends with this commit
 */
public record Commit(long previous, CommitRange range) {
    public long number() {
        return range.last();
    }
}
