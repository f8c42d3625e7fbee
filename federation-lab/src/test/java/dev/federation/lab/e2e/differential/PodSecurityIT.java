package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.PodSecurityCheck;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.policy.OwnerLimits;
import dev.federation.api.model.policy.RequestedPrivileges;
import dev.federation.lab.kube.SharedPlanes;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.node.ObjectNode;

/** Generated pods, judged by a real API server's Pod Security admission and by us. */
@ExtendWith(SharedPlanes.class)
class PodSecurityIT {
    private static final long SEED = Long.getLong("differential.seed", 1);
    private static final int PODS = Integer.getInteger("differential.pods", 600);
    private static final int KUBERNETES_MINOR = 34;
    private static final int LEAST_OF_EACH = 5;

    private final KubeApi kube = new KubeApi(SharedPlanes.east().client());

    @ParameterizedTest
    @EnumSource(names = {"BASELINE", "RESTRICTED"})
    void everyPodFailsExactlyTheChecksThatKubernetesNames(PodSecurityLevel level) {
        String namespace = namespaceThatEnforces(level);
        RandomSecurity random = new RandomSecurity(new Dice(SEED + level.ordinal()));
        Map<PodSecurityCheck, Integer> failures = new EnumMap<>(PodSecurityCheck.class);
        int judged = 0;
        int admitted = 0;
        for (int made = 0; made < PODS; made++) {
            ObjectNode pod = random.pod();
            pod.withObjectProperty("metadata").put("namespace", namespace);
            Optional<String> refusal = kube.refusal(pod, true);
            if (refusal.isPresent() && !refusal.get().contains("violates PodSecurity")) {
                assertThat(refusal.get()).contains("is invalid");
                continue;
            }
            List<PodSecurityCheck> ours = OwnerLimits.reported(
                    RequestedPrivileges.of(RunnableKind.POD.named("p"), pod), level, KUBERNETES_MINOR);

            assertThat(ours.stream().map(PodSecurityCheck::reason))
                    .as("seed %d, pod %d: %s%n%s", SEED, made, pod, refusal.orElse("admitted"))
                    .containsExactlyInAnyOrderElementsOf(
                            refusal.map(PodSecurityIT::reasons).orElse(Set.of()));
            ours.forEach(check -> failures.merge(check, 1, Integer::sum));
            judged++;
            admitted += ours.isEmpty() ? 1 : 0;
        }
        System.out.printf(
                "Seed %d, %s: %d pods judged, %d admitted. Failed checks: %s%n",
                SEED, level, judged, admitted, failures);

        assertThat(judged).isGreaterThan(PODS * 3 / 4);
        assertThat(admitted).as("pods that pass every check").isGreaterThan(PODS / 20);
        for (PodSecurityCheck check : checksOf(level)) {
            assertThat(failures.getOrDefault(check, 0))
                    .as("pods that fail %s", check)
                    .isGreaterThanOrEqualTo(LEAST_OF_EACH);
        }
    }

    private static List<PodSecurityCheck> checksOf(PodSecurityLevel level) {
        List<PodSecurityCheck> all = Stream.of(PodSecurityCheck.values())
                .filter(check -> check.appliesAt(level, KUBERNETES_MINOR))
                .toList();
        return all.stream()
                .filter(check -> all.stream().noneMatch(other -> other.overrides(check)))
                .toList();
    }

    /** From {@code violates PodSecurity "baseline:latest": reason (details), reason (details)}. */
    private static Set<String> reasons(String refusal) {
        String list = refusal.substring(refusal.indexOf(":latest\": ") + ":latest\": ".length());
        return Stream.of(list.replaceAll(" \\([^)]*\\)", "").split(", "))
                .map(reason -> reason.replace("AppArmor profiles", "AppArmor profile"))
                .collect(Collectors.toSet());
    }

    private String namespaceThatEnforces(PodSecurityLevel level) {
        String name = level.label() + "-" + UUID.randomUUID();
        ObjectNode labels = object(PodSecurityLevel.ENFORCE_LABEL, level.label());
        kube.create("/api/v1/namespaces", object("metadata", object("name", name, "labels", labels)));
        DifferentialIT.eventually()
                .until(() -> kube.client()
                                .serviceAccounts()
                                .inNamespace(name)
                                .withName("default")
                                .get()
                        != null);
        return name;
    }
}
