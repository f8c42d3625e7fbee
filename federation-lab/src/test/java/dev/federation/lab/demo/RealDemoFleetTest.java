package dev.federation.lab.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RealDemoFleetTest {
    @ParameterizedTest
    @CsvSource({
        "kind-east, kind-east",
        "Admin@Staging, admin-staging",
        "arn:aws:eks:eu-west-1:123456789012:cluster/payments, rn-aws-eks-eu-west-1-123456789012-cluster-payments",
        "***, cluster",
        "Taken, taken-2"
    })
    void anyContextGivesAClusterName(String context, String name) {
        assertThat(RealDemoFleet.clusterName(context, List.of("taken"))).isEqualTo(name);
    }
}
