package dev.federation.api.facts;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;

/** Amounts by resource name: {@code cpu} in thousandths of a core, all others in whole units. Never negative. */
public record Resources(@JsonValue Map<String, Long> amounts) {
    public static final String CPU = "cpu";
    public static final String MEMORY = "memory";
    public static final String PODS = "pods";
    public static final String HUGE_PAGES_PREFIX = "hugepages-";
    public static final Resources NONE = new Resources(Map.of());

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public Resources {
        amounts = Map.copyOf(amounts);
        for (long amount : amounts.values()) {
            if (amount < 0) {
                throw new IllegalArgumentException("a resource amount is negative: " + amounts);
            }
        }
    }

    /** Zero for a resource that is not named. */
    public long get(String resource) {
        return amounts.getOrDefault(resource, 0L);
    }

    /** Adds the amounts. A sum stops at {@link Long#MAX_VALUE}, so that an overflow cannot make a huge request fit. */
    public Resources plus(Resources other) {
        return merge(other, (a, b) -> a + b < 0 ? Long.MAX_VALUE : a + b);
    }

    /** Multiplies the amounts. A product stops at {@link Long#MAX_VALUE}. */
    public Resources times(int factor) {
        Map<String, Long> products = new HashMap<>(amounts);
        products.replaceAll((resource, amount) ->
                factor > 0 && amount > Long.MAX_VALUE / factor ? Long.MAX_VALUE : amount * factor);
        return new Resources(products);
    }

    public Resources max(Resources other) {
        return merge(other, Math::max);
    }

    /** These amounts, and the defaults for resources that are not named here. An explicit zero stays. */
    public Resources orElse(Resources defaults) {
        return merge(defaults, (own, fallback) -> own);
    }

    private Resources merge(Resources other, BiFunction<Long, Long, Long> both) {
        if (amounts.isEmpty() || other.amounts.isEmpty()) {
            return amounts.isEmpty() ? other : this;
        }
        Map<String, Long> merged = new HashMap<>(amounts);
        other.amounts.forEach((resource, amount) -> merged.merge(resource, amount, both));
        return new Resources(merged);
    }
}
