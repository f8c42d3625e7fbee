package dev.federation.lab.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** What Linux says of a process, in MiB. */
final class Memory {

    private Memory() {}

    static double resident(long pid) {
        return read(pid, "status", "VmRSS:");
    }

    static double peakResident(long pid) {
        return read(pid, "status", "VmHWM:");
    }

    static double proportional(long pid) {
        return read(pid, "smaps_rollup", "Pss:");
    }

    /** The median of a reading each second, in the last third of the time. */
    static double settled(Duration time, Callable<Double> reading) {
        List<Double> readings = new ArrayList<>();
        Awaitility.await()
                .pollInterval(Duration.ofSeconds(1))
                .atMost(time.multipliedBy(3))
                .until(() -> readings.add(reading.call()) && readings.size() >= time.toSeconds());
        return Figures.median(readings.subList(readings.size() * 2 / 3, readings.size()));
    }

    private static double read(long pid, String file, String field) {
        try (Stream<String> lines = Files.lines(Path.of("/proc/" + pid, file))) {
            String line = lines.filter(one -> one.startsWith(field)).findFirst().orElseThrow();
            return Double.parseDouble(line.replaceAll("\\D", "")) / 1024;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
