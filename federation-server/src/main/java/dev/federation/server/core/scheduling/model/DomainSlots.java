package dev.federation.server.core.scheduling.model;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The slots of each domain of a {@link Topology}. A small domain is a chain of slots, and a large one a bit set. */
final class DomainSlots {
    private static final int END = -1;

    private final int[] firstByDomain;
    private final int[] nextBySlot;
    private final @Nullable BitSet[] large;

    DomainSlots(int[] domainsBySlot, int domains) {
        firstByDomain = new int[domains];
        nextBySlot = new int[domainsBySlot.length];
        large = new BitSet[domains];
        Arrays.fill(firstByDomain, END);
        int[] sizes = new int[domains];
        for (int slot = 0; slot < domainsBySlot.length; slot++) {
            int domain = domainsBySlot[slot];
            if (domain != Topology.NONE) {
                nextBySlot[slot] = firstByDomain[domain];
                firstByDomain[domain] = slot;
                sizes[domain]++;
            }
        }
        for (int domain = 0; domain < domains; domain++) {
            if (sizes[domain] >= Long.SIZE) {
                BitSet slots = new BitSet();
                mark(domain, slots, true);
                large[domain] = slots;
            }
        }
    }

    void mark(int domain, BitSet slots, boolean marked) {
        BitSet all = large[domain];
        if (all == null) {
            for (int slot = firstByDomain[domain]; slot != END; slot = nextBySlot[slot]) {
                slots.set(slot, marked);
            }
        } else if (marked) {
            slots.or(all);
        } else {
            slots.andNot(all);
        }
    }
}
