package dev.federation.lab.e2e.differential;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** Seeded choices. Null stands for a field or an item that is left out. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        random = new Random(seed);
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    /** Both ends included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    <T> T maybe(int percent, T value) {
        return chance(percent) ? value : null;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String oneOf(String... choices) {
        return oneOf(Arrays.asList(choices));
    }

    /** Between one and {@code most} different choices. */
    <T> List<T> someOf(int most, List<T> choices) {
        List<T> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, between(1, Math.min(most, choices.size())));
    }

    /** Between one and {@code most} items, and more often few than many. */
    <T> List<T> several(int most, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (items.size() < most && chance(35));
        return items;
    }
}
