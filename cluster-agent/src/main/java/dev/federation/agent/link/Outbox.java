package dev.federation.agent.link;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Report;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The facts and reports that are waiting to be sent. A newer fact or report replaces the waiting one about the same
 * thing, so a slow socket costs no more memory than the cluster's size, and batches grow only under load.
 */
public final class Outbox {
    static final int FACTS_PER_MESSAGE = 1000;
    static final int REPORTS_PER_MESSAGE = 100;

    private final Map<Fact.Key, Optional<Fact>> facts = new LinkedHashMap<>();
    private final Map<Topic, Report> reports = new LinkedHashMap<>();
    private final Runnable filled;
    private @Nullable Iterator<Fact> snapshot;
    private int chunk;
    private long sequence;
    private boolean open;

    /** What a report is about: an event, or else the attempt's state. */
    private record Topic(AttemptId attempt, @Nullable String eventUid) {}

    public Outbox(Runnable filled) {
        this.filled = filled;
    }

    /** Starts the stream afresh, with a snapshot. */
    public void open(List<Fact> all) {
        close();
        open = true;
        snapshot = all.iterator();
        filled.run();
    }

    /** Drops everything that is waiting, and ignores new facts and reports until the next {@link #open}. */
    public void close() {
        open = false;
        snapshot = null;
        chunk = 0;
        sequence = 0;
        facts.clear();
        reports.clear();
    }

    public boolean isOpen() {
        return open;
    }

    /** {@code fact} is null if the object is gone. */
    public void put(Fact.Key key, @Nullable Fact fact) {
        if (open) {
            facts.put(key, Optional.ofNullable(fact));
            filled.run();
        }
    }

    public void put(Report report) {
        if (open) {
            reports.put(
                    new Topic(report.attempt(), report instanceof Report.Observed event ? event.uid() : null), report);
            filled.run();
        }
    }

    /** Removes the attempt's waiting report, because it answers an order that has been replaced. */
    public void retract(AttemptId attempt) {
        reports.remove(new Topic(attempt, null));
    }

    Optional<AgentMessage> next() {
        if (snapshot != null) {
            return Optional.of(nextChunk(snapshot));
        }
        return facts.isEmpty() && reports.isEmpty() ? Optional.empty() : Optional.of(nextDelta());
    }

    private AgentMessage nextChunk(Iterator<Fact> rest) {
        List<Fact> part = new ArrayList<>();
        while (rest.hasNext() && part.size() < FACTS_PER_MESSAGE) {
            part.add(rest.next());
        }
        if (!rest.hasNext()) {
            snapshot = null;
        }
        return new AgentMessage.SnapshotChunk(chunk++, !rest.hasNext(), part);
    }

    private AgentMessage nextDelta() {
        List<Fact> changed = new ArrayList<>();
        List<Fact.Key> removed = new ArrayList<>();
        drain(facts, FACTS_PER_MESSAGE, (key, fact) -> fact.ifPresentOrElse(changed::add, () -> removed.add(key)));
        List<Report> sent = new ArrayList<>();
        // A report may depend on any waiting fact, so reports are sent only with or after the last fact.
        if (facts.isEmpty()) {
            drain(reports, REPORTS_PER_MESSAGE, (topic, report) -> sent.add(report));
        }
        return new AgentMessage.Delta(++sequence, changed, removed, sent);
    }

    private static <K, V> void drain(Map<K, V> waiting, int most, BiConsumer<K, V> taker) {
        Iterator<Map.Entry<K, V>> entries = waiting.entrySet().iterator();
        for (int taken = 0; taken < most && entries.hasNext(); taken++) {
            Map.Entry<K, V> entry = entries.next();
            taker.accept(entry.getKey(), entry.getValue());
            entries.remove();
        }
    }
}
