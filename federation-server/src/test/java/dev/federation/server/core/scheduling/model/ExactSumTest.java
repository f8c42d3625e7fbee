package dev.federation.server.core.scheduling.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ExactSumTest {
    private static final long[] AMOUNTS = {0, 1, 1000, 1L << 53, Long.MAX_VALUE / 2, Long.MAX_VALUE};

    @Test
    void itAgreesWithBigInteger() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            ExactSum sum = new ExactSum(0);
            BigInteger expected = BigInteger.ZERO;
            for (int step = 0; step < 20; step++) {
                long amount = AMOUNTS[random.nextInt(AMOUNTS.length)] * (random.nextBoolean() ? 1 : -1);
                sum.add(amount);
                expected = expected.add(BigInteger.valueOf(amount));

                BigInteger clamped =
                        expected.min(BigInteger.valueOf(Long.MAX_VALUE)).max(BigInteger.valueOf(Long.MIN_VALUE));
                assertThat(sum.clamped()).isEqualTo(clamped.longValueExact());
                assertThat(sum.fitsLong()).isEqualTo(clamped.equals(expected));
                assertThat(sum.rounded()).isCloseTo(expected.doubleValue(), withinPercentage(1e-12));
            }
        }
    }
}
