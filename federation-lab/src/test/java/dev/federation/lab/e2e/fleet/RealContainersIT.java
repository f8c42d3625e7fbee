package dev.federation.lab.e2e.fleet;

import dev.federation.lab.node.Enclosure;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class RealContainersIT {
    @TestFactory
    Stream<DynamicTest> onARealKubelet() throws IOException {
        return Enclosure.run(RealContainerCases.class, RealCluster.LOGS);
    }
}
