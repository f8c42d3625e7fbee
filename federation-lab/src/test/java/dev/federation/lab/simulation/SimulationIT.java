package dev.federation.lab.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** The promises under faults, all simulated. {@code simulation.first} and {@code simulation.seeds} set the range. */
class SimulationIT {
    private static final long FIRST = Long.getLong("simulation.first", 1);
    private static final int SEEDS = Integer.getInteger("simulation.seeds", 200);
    private static final int ENOUGH_FOR_EVERY_FAULT = 100;
    private static final int REPLAYED = 10;
    private static final int MOST_FAILURES = 40;
    private static final Path LOGS = Path.of("target", "logs", "simulation");

    /** Prints what {@link #aSeedReplaysExactlyInAnotherJvm} compares. */
    public static void main(String[] arguments) {
        hearOnlyTheAgentsErrors();
        System.out.println(fingerprints());
    }

    @BeforeAll
    static void hearOnlyTheAgentsErrors() {
        agentLog().setLevel(Level.ERROR);
    }

    @AfterAll
    static void hearTheAgentAgain() {
        agentLog().setLevel(null);
        MDC.clear();
    }

    @Test
    void everySeedKeepsThePromisesAndSettles() {
        Map<Fault, Integer> struck = new ConcurrentSkipListMap<>();
        Set<String> reasons = new ConcurrentSkipListSet<>();
        ConcurrentSkipListMap<Long, Broken> failures = new ConcurrentSkipListMap<>();
        AtomicLong next = new AtomicLong(FIRST);
        // Each seed has a world of its own, so every core takes the next one.
        IntStream.range(0, Runtime.getRuntime().availableProcessors())
                .parallel()
                .forEach(core -> {
                    for (long seed = next.getAndIncrement();
                            seed < FIRST + SEEDS && failures.size() < MOST_FAILURES;
                            seed = next.getAndIncrement()) {
                        Simulation simulation = new Simulation(seed, Sabotage.NONE);
                        Broken broken = catchThrowableOfType(Broken.class, simulation::run);
                        if (broken != null) {
                            failures.put(seed, broken);
                            record(seed, simulation, broken);
                        }
                        simulation.faults.struck.forEach((fault, times) -> struck.merge(fault, times, Integer::sum));
                        reasons.addAll(simulation.reasons);
                    }
                });
        if (!failures.isEmpty()) {
            throw new AssertionError(
                    failures.size() + " seeds failed. Their steps are in " + LOGS,
                    failures.firstEntry().getValue());
        }
        System.out.println(SEEDS + " seeds from " + FIRST + " kept the promises under " + struck);
        if (SEEDS >= ENOUGH_FOR_EVERY_FAULT) {
            assertThat(struck).containsOnlyKeys(Fault.values());
            assertThat(reasons)
                    .contains(
                            "CheckJob",
                            "ClusterDrained",
                            "ClusterLost",
                            "Confirmed",
                            "Halted",
                            "KeptRoom",
                            "OverQuota",
                            "PutBack",
                            "Replaced",
                            "Resized",
                            "Resumed",
                            "ScalingUp");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SEND_BEFORE_COMMIT, CommittedFirst",
        "ANSWER_BEFORE_COMMIT, CommittedFirst",
        "HIDE_BINDINGS, FitsAtOnce",
        "HIDE_HOLDS, RoomCountedOnce",
        "FORGE_PROOF_OF_WITHDRAWAL, RunsAtMostOnce",
        "FORGE_PASS, PermitFirst",
        "FORGE_REMOVAL, DeletesOnlyOnOrder",
        "DROP_UNKNOWN_FIELDS, DocumentsArriveWhole",
        "FORGE_SUCCESS, HonestStatus",
        "COUNT_DOWNTIME_AS_SILENCE, DeadlinesSurvive",
        "DROP_REMOVALS, EverythingSettles",
        "STOP_UNASKED, RemovesForCause",
        "FORGE_VANISHING, HonestStatus",
        "FORGE_AVAILABILITY, RemovesForCause",
        "FORGE_AVAILABILITY, RollsOutGradually",
        "FORGE_CONSENT_TO_FAILOVER, FailsOverWithCare",
        "FORGE_MAJORITY, FailsOverWithCare",
        "FORGET_QUOTA, WithinQuota",
        "FORGET_CLUSTER_SELECTOR, GetsOnlyWhatIsGiven",
        "FORGET_POD_SECURITY, GetsOnlyWhatIsGiven",
        "FORGET_DENIED_NAMESPACES, GetsOnlyWhatIsGiven",
        "FORGE_CONSENT_TO_LEAVE_DATA, GoesToItsData",
        "FORGE_DELETION_BY_USER, KeepsClaims",
        "HIDE_SUCCESSOR, ServesUntilReplaced",
        "HIDE_RESTORE, RestoreUndoesNothing"
    })
    void aPromiseThatIsBrokenOnPurposeIsCaught(Sabotage sabotage, String promise) {
        Optional<Broken> caught = LongStream.rangeClosed(1, 300)
                .mapToObj(seed -> catchThrowableOfType(Broken.class, () -> new Simulation(seed, sabotage).run()))
                .filter(broken -> broken != null && broken.promise.equals(promise))
                .findFirst();

        assertThat(caught).isPresent();
        assertThat(caught.get()).hasMessageContainingAll("breaks " + promise, "server: ", "-Dsimulation.first=");
    }

    /** The order of {@code Set.of} and of identity hashes differs between JVMs, and must decide nothing. */
    @Test
    void aSeedReplaysExactlyInAnotherJvm() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        Process other = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classPath,
                        getClass().getName())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(other.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains(fingerprints().toString());
    }

    private static void record(long seed, Simulation simulation, Broken broken) {
        String verdict = broken.getMessage().lines().findFirst().orElseThrow();
        System.out.println(verdict);
        try {
            Files.write(
                    Files.createDirectories(LOGS).resolve("seed-" + seed + ".log"),
                    Stream.concat(simulation.steps(), Stream.of(verdict)).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Integer> fingerprints() {
        return LongStream.rangeClosed(1, REPLAYED)
                .mapToObj(seed -> new Simulation(seed, Sabotage.NONE).run().fingerprint())
                .toList();
    }

    private static Logger agentLog() {
        return (Logger) LoggerFactory.getLogger("dev.federation.agent");
    }
}
