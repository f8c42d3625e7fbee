package dev.federation.server.core.scheduling.quota;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.model.ExactSum;
import java.util.HashMap;
import java.util.Map;

/** Sums by resource. They are exact, so that what was added can be taken away again, however large it is. */
final class ResourceTotals {
    private final Map<String, ExactSum> sums = new HashMap<>();

    /** The sign is 1 or -1. */
    void add(Resources amounts, int sign) {
        amounts.amounts().forEach((resource, amount) -> {
            ExactSum sum = sums.computeIfAbsent(resource, unused -> new ExactSum(0));
            sum.add(sign * amount);
            if (sum.clamped() == 0) {
                sums.remove(resource);
            }
        });
    }

    boolean isEmpty() {
        return sums.isEmpty();
    }

    /** Only the sums above zero. */
    Resources positive() {
        Map<String, Long> amounts = new HashMap<>();
        sums.forEach((resource, sum) -> amounts.put(resource, sum.clamped()));
        amounts.values().removeIf(amount -> amount < 0);
        return new Resources(amounts);
    }
}
