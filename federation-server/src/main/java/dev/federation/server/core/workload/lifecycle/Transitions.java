package dev.federation.server.core.workload.lifecycle;

import dev.federation.server.core.workload.AttemptPhase.Abandoned;
import dev.federation.server.core.workload.AttemptPhase.Evicting;
import dev.federation.server.core.workload.AttemptPhase.Gone;
import dev.federation.server.core.workload.AttemptPhase.Held;
import dev.federation.server.core.workload.AttemptPhase.Releasing;
import dev.federation.server.core.workload.AttemptPhase.Removing;
import dev.federation.server.core.workload.AttemptPhase.Reserving;
import dev.federation.server.core.workload.AttemptPhase.Running;
import dev.federation.server.core.workload.AttemptPhase.Starting;
import dev.federation.server.core.workload.AttemptPhase.Withdrawing;
import dev.federation.server.core.workload.RevisionPhase.Complete;
import dev.federation.server.core.workload.RevisionPhase.Ended;
import dev.federation.server.core.workload.RevisionPhase.Halted;
import dev.federation.server.core.workload.RevisionPhase.Pending;
import dev.federation.server.core.workload.RevisionPhase.RollingOut;
import java.util.Map;
import java.util.Set;

/** Every change of phase that can happen. The diagram in the manual's page on the architecture shows the same. */
final class Transitions {
    /** A phase may also keep its kind and get another deadline or reason, and an attempt can be dropped in any. */
    static final Map<Class<?>, Set<Class<?>>> NEXT = Map.ofEntries(
            from(Pending.class, RollingOut.class, Ended.class),
            from(RollingOut.class, Halted.class, Complete.class, Ended.class),
            from(Halted.class, RollingOut.class, Complete.class, Ended.class),
            from(Complete.class, Halted.class, Ended.class),
            from(Ended.class),
            from(Held.class),
            from(Reserving.class, Starting.class, Releasing.class),
            from(Releasing.class),
            from(
                    Starting.class,
                    Running.class,
                    Evicting.class,
                    Withdrawing.class,
                    Removing.class,
                    Abandoned.class,
                    Gone.class),
            from(Running.class, Evicting.class, Withdrawing.class, Removing.class, Abandoned.class, Gone.class),
            from(Evicting.class, Starting.class, Running.class, Removing.class, Abandoned.class),
            from(Withdrawing.class, Running.class, Evicting.class, Removing.class, Abandoned.class, Gone.class),
            from(Removing.class, Abandoned.class, Gone.class),
            from(Abandoned.class),
            from(Gone.class));

    private Transitions() {}

    static void require(Object from, Object to) {
        if (from.getClass() != to.getClass()
                && !NEXT.getOrDefault(from.getClass(), Set.of()).contains(to.getClass())) {
            throw new IllegalStateException("There is no transition from "
                    + from.getClass().getSimpleName() + " to " + to.getClass().getSimpleName());
        }
    }

    private static Map.Entry<Class<?>, Set<Class<?>>> from(Class<?> phase, Class<?>... next) {
        return Map.entry(phase, Set.of(next));
    }
}
