package dev.federation.api.manifest.validate;

import static dev.federation.api.manifest.Manifests.AUTOSCALER;
import static dev.federation.api.manifest.Manifests.DEPLOYMENT;
import static dev.federation.api.manifest.Manifests.POD;
import static dev.federation.api.manifest.Manifests.assertRefused;
import static dev.federation.api.manifest.Manifests.object;
import static dev.federation.api.manifest.Manifests.placed;
import static dev.federation.api.manifest.Manifests.read;
import static dev.federation.api.manifest.parse.ManifestException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.manifest.Bundle;
import dev.federation.api.model.placement.Spread;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpreadValidationTest {
    private static final String DAEMON_SET =
            DEPLOYMENT.replace("Deployment", "DaemonSet").replace("  replicas: 2\n", "");
    private static final String CONFIG_MAP = object("v1", "ConfigMap", "");

    @ParameterizedTest
    @ValueSource(strings = {"Deployment", "ReplicaSet"})
    void dividedTakesDaemonSetsAndCompanionsAlong(String kind) {
        Bundle bundle =
                read(placed("replicas: Divided", DEPLOYMENT.replace("Deployment", kind), DAEMON_SET, CONFIG_MAP));

        assertThat(bundle.placement().replicas()).isEqualTo(Spread.DIVIDED);
        assertThat(bundle.warnings()).isEmpty();
    }

    @Test
    void dividedNamesWhatCannotBeDivided() {
        assertRefused(INVALID, placed("replicas: Divided", DEPLOYMENT, POD))
                .endsWith("spec.replicas: Divided is for Deployments and ReplicaSets, and Pod web cannot be divided; "
                        + "send it as a separate workload");
        assertRefused(INVALID, placed("replicas: Divided", DEPLOYMENT.replace("Deployment", "StatefulSet")))
                .contains("StatefulSet web cannot be divided");
        assertRefused(INVALID, placed("replicas: Divided", DAEMON_SET, CONFIG_MAP))
                .contains("spec.replicas: Divided needs a Deployment or ReplicaSet");
    }

    @Test
    void anythingCanBeDuplicated() {
        assertThat(read(placed("replicas: Duplicated", POD)).placement().replicas())
                .isEqualTo(Spread.DUPLICATED);
        assertThat(read(placed("replicas: Duplicated", CONFIG_MAP)).objects()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"replicas: Divided", "replicas: Duplicated"})
    void candidatesAndServiceAffinityAreForOneCluster(String spread) {
        assertRefused(INVALID, placed(spread + ", candidates: 2", POD))
                .contains("spec.candidates: goes only with replicas: Together");
        assertRefused(INVALID, placed(spread + ", serviceAffinity: {labels: [zone]}", DEPLOYMENT))
                .contains("spec.replicas: must be Together with serviceAffinity");
    }

    @Test
    void anAutoscalerOfDividedReplicasGivesAWarning() {
        assertThat(read(placed("replicas: Divided", DEPLOYMENT, AUTOSCALER)).warnings())
                .singleElement()
                .asString()
                .endsWith("each cluster's HorizontalPodAutoscaler a applies its own minReplicas and maxReplicas");
        assertThat(read(placed("replicas: Duplicated", DEPLOYMENT, AUTOSCALER)).warnings())
                .isEmpty();
    }
}
