package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.nameOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.KubePrograms;
import dev.federation.lab.kube.SharedPlanes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Generated pods in a generated cluster, judged by Kubernetes itself and by us. */
@ExtendWith(SharedPlanes.class)
class DifferentialIT {
    private static final long SEED = Long.getLong("differential.seed", 1);
    private static final int PODS = Integer.getInteger("differential.pods", 500);
    private static final int PODS_PER_ROUND = Math.max(100, Math.min(PODS / 10, 250));
    private static final int AT_ONCE = 6;
    private static final Path LOGS = Path.of("target/logs/differential");

    private final Dice dice = new Dice(SEED);
    private final Tally tally = new Tally();
    private KubeApi kube;
    private ChangingCluster cluster;
    private Sentinel sentinel;

    /** A limit that only a hang reaches. */
    static ConditionFactory eventually() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(250))
                .atMost(Duration.ofMinutes(2));
    }

    @Test
    void everyPodFitsExactlyTheNodesThatKubernetesAccepts() throws IOException, KubePrograms.Unavailable {
        KubePrograms programs = KubePrograms.find(System.getenv(), System.err::println);
        try (KubeControlPlane plane = KubeControlPlane.start("differential", programs, LOGS);
                OurScheduler ours = new OurScheduler(LOGS)) {
            plane.stopControllers();
            kube = new KubeApi(plane.client());
            cluster = new ChangingCluster(dice, kube);
            sentinel = new Sentinel(kube);
            try (RealScheduler real = new RealScheduler(plane, kube)) {
                // The first round's cluster arrives as a snapshot, and the later ones as changes to it.
                cluster.change();
                ours.join(plane);
                for (int round = 0; round * PODS_PER_ROUND < PODS; round++) {
                    if (round > 0) {
                        cluster.change();
                    }
                    compare(round, real, ours);
                    System.out.println("Seed " + SEED + ", " + tally);
                }
            }
        }

        assertThat(tally.disagreements())
                .as("disagreements, printed above, with seed %d and %d pods", SEED, PODS)
                .isZero();
        tally.assertNotTrivial();
    }

    private void compare(int round, RealScheduler real, OurScheduler ours) {
        RandomPods generator = new RandomPods(dice);
        List<ObjectNode> pods = IntStream.range(round * PODS_PER_ROUND, Math.min(PODS, (round + 1) * PODS_PER_ROUND))
                .mapToObj(i -> generator.probe("probe-" + i))
                .toList();
        awaitAllCaughtUp(real, ours);

        Map<String, Answer> ourAnswers = askAll(pods, ours::explain);
        // Pods would use up each other's quota. Where there is one they get a dry run, and are created once it is gone.
        Predicate<JsonNode> underQuota = cluster.underQuota();
        Map<String, Optional<String>> refusals = askAll(pods, pod -> kube.refusal(pod, underQuota.test(pod)));
        cluster.removeQuotas();
        List<ObjectNode> admitted = pods.stream()
                .filter(underQuota)
                .filter(pod -> refusals.get(nameOf(pod)).isEmpty())
                .toList();
        askAll(admitted, this::create);
        Map<String, Answer> scheduled = real.collect();

        for (ObjectNode pod : pods) {
            Optional<String> refusal = refusals.get(nameOf(pod));
            Answer expected = refusal.map(Answer::refused).orElseGet(() -> scheduled.get(nameOf(pod)));
            tally.add(round, pod, refusal.isEmpty(), expected, ourAnswers.get(nameOf(pod)));
        }
    }

    private void awaitAllCaughtUp(RealScheduler real, OurScheduler ours) {
        sentinel.advance();
        eventually()
                .untilAsserted(
                        () -> assertThat(kube.refusal(sentinel.pod(true), true)).isEmpty());
        eventually().untilAsserted(() -> {
            create(sentinel.pod(false));
            assertThat(real.collect().values()).singleElement().matches(Answer::fits);
        });
        eventually()
                .untilAsserted(
                        () -> assertThat(ours.explain(sentinel.pod(true))).matches(Answer::fits));
    }

    private static <T> Map<String, T> askAll(List<ObjectNode> pods, Function<ObjectNode, T> question) {
        ExecutorService askers = Executors.newFixedThreadPool(AT_ONCE);
        try {
            Map<String, CompletableFuture<T>> answers = new HashMap<>();
            pods.forEach(
                    pod -> answers.put(nameOf(pod), CompletableFuture.supplyAsync(() -> question.apply(pod), askers)));
            return answers.keySet().stream()
                    .collect(Collectors.toMap(
                            name -> name, name -> answers.get(name).join()));
        } finally {
            askers.shutdownNow();
        }
    }

    /** Admission may go by a quota for a moment after it was removed. */
    private Optional<String> create(ObjectNode pod) {
        return eventually().until(() -> kube.refusal(pod, false), Optional::isEmpty);
    }
}
