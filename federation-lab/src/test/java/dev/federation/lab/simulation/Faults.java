package dev.federation.lab.simulation;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/**
 * Decides when a fault strikes. Each seed leaves some kinds out, since a crash hides what a milder fault would show.
 */
final class Faults {
    final Map<Fault, Integer> struck = new EnumMap<>(Fault.class);

    private final Set<Fault> possible = EnumSet.noneOf(Fault.class);
    private final Simulation world;

    Faults(Simulation world) {
        this.world = world;
    }

    void begin() {
        for (Fault fault : Fault.values()) {
            if (world.random.nextBoolean()) {
                possible.add(fault);
            }
        }
    }

    boolean strikes(Fault fault, String where) {
        if (!possible.contains(fault) || world.random.nextDouble() >= fault.chance) {
            return false;
        }
        struck.merge(fault, 1, Integer::sum);
        world.note(where + ": " + fault);
        return true;
    }

    void stop() {
        possible.clear();
    }
}
