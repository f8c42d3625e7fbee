package dev.federation.server.core.scheduling.queue;

import dev.federation.server.core.scheduling.CycleState;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Rations the loop's time for costly decisions, because all namespaces wait while one runs. Ordinary decisions are
 * never charged.
 *
 * <p>Costly work gets a short slice of each turn of the loop. Its namespace then backs off for many times as long as
 * the work took, so that most turns have no costly work at all. A first try causes no backoff, as long as no other
 * namespace is having work placed.
 */
public final class TimeBudget {
    /** The time for costly work in one turn. A fit that has begun runs to its end. */
    static final Duration SLICE = Duration.ofMillis(2);

    /** One namespace gets a twentieth of the time, and all together a fifth. */
    private static final int PRICE = 20;

    private static final int PRICE_FOR_ALL = 5;

    /** How much backoff may be owed before any is taken, so that an occasional large bundle does not wait. */
    private static final Duration CREDIT = Duration.ofSeconds(1);

    /** Caps the backoff, so that a pause of the whole process or a jump of the clock is not charged in full. */
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(10);

    private static final Duration ACTIVE_FOR = Duration.ofSeconds(5);

    private final InstantSource clock;

    /** By namespace, when the backoff that it owes will have passed. */
    private final Map<String, Instant> paidAt = new HashMap<>();

    private Instant allPaidAt = Instant.MIN;
    private Duration spentInTurn = Duration.ZERO;

    private String lastServed = "";
    private Instant lastServedAt = Instant.MIN;

    /** When a namespace other than {@code lastServed} last had work placed. */
    private Instant otherServedAt = Instant.MIN;

    public TimeBudget(InstantSource clock) {
        this.clock = clock;
    }

    public void endTurn() {
        spentInTurn = Duration.ZERO;
    }

    /** Records that the namespace has had work placed. For a while it is then taken to be competing for the loop. */
    public void served(String namespace) {
        if (!namespace.equals(lastServed)) {
            lastServed = namespace;
            otherServedAt = lastServedAt;
        }
        lastServedAt = clock.instant();
    }

    /** Whether costly work of the namespace may go on in this turn. */
    public boolean allows(String namespace) {
        return spentInTurn.compareTo(SLICE) < 0 && backoffOf(namespace).isZero();
    }

    /** How much longer the namespace's costly work must back off. */
    public Duration backoffOf(String namespace) {
        Instant now = clock.instant();
        Instant latest = now.plus(MAX_BACKOFF);
        if (allPaidAt.isAfter(latest)) {
            allPaidAt = latest;
        }
        paidAt.computeIfPresent(namespace, (unused, paid) -> paid.isAfter(latest) ? latest : paid);
        Instant paid = later(paidAt.getOrDefault(namespace, now), allPaidAt);
        Duration backoff = Duration.between(now, paid).minus(CREDIT);
        return backoff.isNegative() ? Duration.ZERO : backoff;
    }

    /**
     * Runs a decision for as long as the budget allows. Empty if the decision has been paused.
     *
     * @param repeated whether this is a retry after an event, rather than a first try
     * @param always whether to charge for the decision even if it is not costly by itself
     */
    public <T> Optional<T> run(String namespace, CycleState cycle, boolean repeated, boolean always, Supplier<T> work) {
        Instant start = clock.instant();
        cycle.resume(slice(namespace));
        try {
            return Optional.of(work.get());
        } catch (CycleState.Paused paused) {
            return Optional.empty();
        } finally {
            if (always || cycle.isCostly()) {
                charge(namespace, start, repeated);
            }
        }
    }

    /** Runs recurring work that cannot be paused, and charges the namespace for it. */
    public <T> T charged(String namespace, Supplier<T> work) {
        Instant start = clock.instant();
        T result = work.get();
        charge(namespace, start, true);
        return result;
    }

    /** The slice begins at the first uncached fit, so that a resumed decision makes progress in each turn it gets. */
    private BooleanSupplier slice(String namespace) {
        return new BooleanSupplier() {
            private Instant end = Instant.MIN;

            @Override
            public boolean getAsBoolean() {
                if (end.equals(Instant.MIN)) {
                    end = clock.instant().plus(SLICE).minus(spentInTurn);
                    return allows(namespace);
                }
                return clock.instant().isBefore(end);
            }
        };
    }

    private void charge(String namespace, Instant start, boolean repeated) {
        Instant now = clock.instant();
        Duration took = Duration.between(start, later(start, now));
        spentInTurn = spentInTurn.plus(took);
        Instant othersAt = namespace.equals(lastServed) ? otherServedAt : lastServedAt;
        if (repeated || othersAt.isAfter(now.minus(ACTIVE_FOR))) {
            paidAt.values().removeIf(paid -> paid.isBefore(start));
            paidAt.put(namespace, paidAt.getOrDefault(namespace, start).plus(took.multipliedBy(PRICE)));
            allPaidAt = later(allPaidAt, start).plus(took.multipliedBy(PRICE_FOR_ALL));
        }
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }
}
