package dev.federation.server.core.scheduling.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class ResourceColumnTest {

    private static final long[] AMOUNTS = {1, 2, 50, 100, Long.MAX_VALUE / 2, Long.MAX_VALUE};

    @Test
    void aBlockNamesTheSlotsThatHaveLessHoweverTheyHaveChanged() {
        Random random = new Random(1);
        int slots = 2 * ResourceColumn.BLOCK;
        ResourceColumn column = new ResourceColumn(slots);
        for (int step = 0; step < 20_000; step++) {
            // In stretches, so that whole blocks come to have much, or nothing.
            long free = step / 1000 % 2 == 0 ? any(random) : -any(random);
            int changed = random.nextInt(slots);
            column.change(changed, -column.free(changed));
            column.change(changed, free);

            int block = random.nextInt(3);
            long amount = any(random);
            long expected = 0;
            for (int bit = 0; bit < ResourceColumn.BLOCK; bit++) {
                expected |= (column.free(block * ResourceColumn.BLOCK + bit) < amount ? 1L : 0L) << bit;
            }
            assertThat(column.lacking(block, amount)).as("step %d", step).isEqualTo(expected);
        }
    }

    private static long any(Random random) {
        return AMOUNTS[random.nextInt(AMOUNTS.length)];
    }
}
