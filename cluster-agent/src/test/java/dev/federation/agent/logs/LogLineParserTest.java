package dev.federation.agent.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogText;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogLineParserTest {
    private static final LogPosition START = at(null, 0);
    private static final String WIDE = "x".repeat(LogText.MAX_LINE_BYTES - 1) + "é€" + "y".repeat(70_000);
    /** Times that repeat and step back, another zone, an empty line, and one that is split twice. */
    private static final String LOG = String.join(
            "\n",
            "2026-01-01T00:00:01.000000000Z one",
            "2026-01-01T00:00:03.000000000Z  two words",
            "2026-01-01T00:00:02.000000000Z from stderr",
            "2026-01-01T01:00:03.000000000+01:00 ",
            "2026-01-01T00:00:04.000000000Z " + WIDE,
            "2026-01-01T00:00:04.000000000Z last\r",
            "");

    @Test
    void timestampsGoAndALongLineIsSplitBetweenCharacters() {
        List<String> lines = List.of(take(new LogLineParser(START, true), LOG).split("\n"));

        assertThat(lines)
                .hasSize(8)
                .startsWith("one", " two words", "from stderr", "")
                .endsWith("last\r");
        assertThat(String.join("", lines.subList(4, 7))).isEqualTo(WIDE);
        assertThat(lines).allMatch(line -> line.getBytes(StandardCharsets.UTF_8).length <= LogText.MAX_LINE_BYTES);
    }

    @Test
    void aReadThatBreaksAtAnyPointResumesWithoutGapOrRepeat() {
        byte[] bytes = LOG.getBytes(StandardCharsets.UTF_8);
        String whole = take(new LogLineParser(START, true), LOG);
        for (int cut = 0; cut <= bytes.length; cut += cut < 200 || cut > bytes.length - 5000 ? 7 : 4999) {
            LogLineParser first = new LogLineParser(START, true);
            String before = new String(first.take(Arrays.copyOf(bytes, cut)), StandardCharsets.UTF_8);
            LogLineParser second = new LogLineParser(at(first.highest(), first.sinceHighest()), true);

            assertThat(before + take(second, LOG)).isEqualTo(whole);
            assertThat(second.takeGap()).isFalse();
            assertThat(before + new String(first.take(Arrays.copyOfRange(bytes, cut, bytes.length)), UTF_8))
                    .isEqualTo(whole);
        }
    }

    @Test
    void aPositionThatIsNoLongerThereIsAGapUnlessItIsFromAnEarlierRun() {
        LogPosition old = at(Instant.parse("2026-01-01T00:00:00Z"), 1);
        LogLineParser rotated = new LogLineParser(old, true);
        LogLineParser restarted = new LogLineParser(old, false);

        assertThat(take(rotated, LOG)).startsWith("one\n").isEqualTo(take(restarted, LOG));
        assertThat(rotated.takeGap()).isTrue();
        assertThat(restarted.takeGap()).isFalse();
    }

    @Test
    void textWithoutATimestampIsTheKubeletsAndNotTheContainers() {
        LogLineParser parser = new LogLineParser(START, true);

        assertThat(take(parser, "2026-01-01T00:00:01Z one\nunable to retrieve container logs"))
                .isEqualTo("one\n");
        assertThat(parser.rest()).isEmpty();
        assertThat(parser.kubeletError()).contains("unable to retrieve container logs");
    }

    private static String take(LogLineParser parser, String text) {
        return new String(parser.take(text.getBytes(StandardCharsets.UTF_8)), StandardCharsets.UTF_8);
    }

    private static LogPosition at(Instant time, int lines) {
        return new LogPosition("uid", "pod", "main", 0, time, lines, LogPosition.State.OPEN);
    }
}
