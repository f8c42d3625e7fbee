package dev.federation.server.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import org.assertj.core.api.SoftAssertions;

/** Holds each parser to its {@link Contract}. */
@PropertyDefaults(edgeCases = EdgeCasesMode.NONE)
class ParsersTest {
    private static final long MOST_ALLOCATED_BYTES = 64 << 20;
    private static final com.sun.management.ThreadMXBean THREADS =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

    @Property(seed = "1", tries = 2000)
    void aBundle(@ForAll("bundles") String text) throws IOException {
        check(Parser.BUNDLE, text);
    }

    @Property(seed = "2")
    void aQuantity(@ForAll("quantities") String text) throws IOException {
        check(Parser.QUANTITY, text);
    }

    @Property(seed = "3")
    void aSelector(@ForAll("selectors") String text) throws IOException {
        check(Parser.SELECTOR, text);
    }

    @Property(seed = "4")
    void aDuration(@ForAll("durations") String text) throws IOException {
        check(Parser.DURATION, text);
    }

    @Property(seed = "5", tries = 2000)
    void anAgentsMessage(@ForAll("messages") String text) throws IOException {
        check(Parser.AGENT, text);
    }

    @Property(seed = "6")
    void aStoredSnapshot(@ForAll("snapshots") String text) throws IOException {
        check(Parser.SNAPSHOT, text);
    }

    @Property(seed = "7")
    void anyBytes(@ForAll Parser parser, @ForAll byte[] input) throws IOException {
        parser.contract().accepts(input);
    }

    @Property
    void everyExampleIsAccepted(@ForAll Parser parser) throws IOException {
        for (String example : parser.contract().examples()) {
            assertThat(accepts(parser, example)).as(example).isTrue();
        }
    }

    @Example
    void noMissingValueInAMessageOrASnapshotGetsFurtherThanItsReader() {
        SoftAssertions each = new SoftAssertions();
        for (Parser parser : List.of(Parser.AGENT, Parser.SNAPSHOT)) {
            parser.contract().examples().stream()
                    .filter(example -> example.length() < 1500)
                    .flatMap(example -> Mutations.withOneValueMissing(example).stream())
                    .forEach(text -> each.assertThatCode(() -> accepts(parser, text))
                            .as(text)
                            .doesNotThrowAnyException());
        }
        each.assertAll();
    }

    @Provide
    Arbitrary<String> bundles() {
        return near(Parser.BUNDLE);
    }

    @Provide
    Arbitrary<String> quantities() {
        return near(Parser.QUANTITY);
    }

    @Provide
    Arbitrary<String> selectors() {
        return near(Parser.SELECTOR);
    }

    @Provide
    Arbitrary<String> durations() {
        return near(Parser.DURATION);
    }

    @Provide
    Arbitrary<String> messages() {
        return near(Parser.AGENT);
    }

    @Provide
    Arbitrary<String> snapshots() {
        return near(Parser.SNAPSHOT);
    }

    private static Arbitrary<String> near(Parser parser) {
        return Mutations.of(parser.contract().examples());
    }

    private static void check(Parser parser, String text) throws IOException {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        boolean accepted = accepts(parser, text);

        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(MOST_ALLOCATED_BYTES);
        Statistics.collect(accepted);
        Statistics.coverage(inputs -> {
            inputs.check(true).percentage(share -> share > 2);
            inputs.check(false).percentage(share -> share > 2);
        });
    }

    private static boolean accepts(Parser parser, String text) throws IOException {
        return parser.contract().accepts(text.getBytes(StandardCharsets.UTF_8));
    }
}
