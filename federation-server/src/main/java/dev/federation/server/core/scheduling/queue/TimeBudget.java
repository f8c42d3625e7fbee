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
 * Rations the loop's time for costly work, which all namespaces wait for. Ordinary decisions are never charged.
 *
 * <p>Costly work gets a short slice of each turn. Besides, a namespace pays for it with a rest that is many times as
 * long, so that most turns have none at all. Only work that is done for the first time is free of that, and only while
 * no other namespace is having work placed.
 */
public final class TimeBudget {
    /** Of one turn. A fit that has begun runs to its end. */
    static final Duration SLICE = Duration.ofMillis(2);

    /** One namespace gets a twentieth of the time, and all together a fifth. */
    private static final int PRICE = 20;

    private static final int PRICE_FOR_ALL = 5;

    /** How much rest may be owed before any is taken, so that a large bundle now and then waits for nothing. */
    private static final Duration CREDIT = Duration.ofSeconds(1);

    /** A pause of the whole process, or a jump of the clock, must not be paid for at the full price. */
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(10);

    private static final Duration ACTIVE_FOR = Duration.ofSeconds(5);

    private final InstantSource clock;

    /** By namespace, when it will have paid for its work. */
    private final Map<String, Instant> paidAt = new HashMap<>();

    private Instant allPaidAt = Instant.MIN;
    private Duration spentInTurn = Duration.ZERO;

    private String lastServed = "";
    private Instant lastServedAt = Instant.MIN;

    /** When a namespace other than that one was last served. */
    private Instant otherServedAt = Instant.MIN;

    public TimeBudget(InstantSource clock) {
        this.clock = clock;
    }

    public void endTurn() {
        spentInTurn = Duration.ZERO;
    }

    /** The namespace has had work placed, and so may be waiting for the loop for a while. */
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

    /** How long the namespace has yet to rest. */
    public Duration backoffOf(String namespace) {
        Instant now = clock.instant();
        Instant latest = now.plus(MAX_BACKOFF);
        if (allPaidAt.isAfter(latest)) {
            allPaidAt = latest;
        }
        paidAt.computeIfPresent(namespace, (unused, paid) -> paid.isAfter(latest) ? latest : paid);
        Instant paid = later(paidAt.getOrDefault(namespace, now), allPaidAt);
        Duration rest = Duration.between(now, paid).minus(CREDIT);
        return rest.isNegative() ? Duration.ZERO : rest;
    }

    /**
     * Runs a decision for as long as it may. Empty if it has been paused.
     *
     * @param repeated whether it has been made before, and has only been put in doubt
     * @param always whether to charge for it even if it is not costly by itself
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

    /** Runs work that cannot be paused, and that is done again and again, and charges for it. */
    public <T> T charged(String namespace, Supplier<T> work) {
        Instant start = clock.instant();
        T result = work.get();
        charge(namespace, start, true);
        return result;
    }

    /** The slice begins with the first new fit, so that a decision gets further in each turn that it is allowed. */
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
