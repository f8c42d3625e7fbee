package dev.federation.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.SharedPlanes;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(SharedPlanes.class)
class ChartValuesIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            federation-server | databse.url=x                      | databse
            federation-server | replicas=2                         | replicas above 1 need an external database
            federation-server | database.url=postgres://db/x       | /database/url
            federation-server | database.existingSecret=db         | database.url is not set
            federation-server | ingress.enabled=true               | ingress.host must be set
            federation-server | serviceAccount.create=false        | serviceAccount.name must name
            cluster-agent     | namespaces={ci-*}                  | /namespaces/0
            cluster-agent     | namespaces={kube-system}           | namespaces lists kube-system
            cluster-agent     | namespaces={federation-system}     | namespaces lists federation-system
            cluster-agent     | extraKinds[0].kind=Role            | resource
            cluster-agent     | ca.pem=x,ca.existingSecret=ca      | set only one of ca.pem
            """)
    void aWrongValueIsRefusedByName(String chart, String values, String problem, @TempDir Path home) {
        Tools tools = new Tools(SharedPlanes.west(), home);

        assertThat(tools.run(1, "helm", "template", ChartPod.chart(chart), "-n=federation-system", "--set=" + values))
                .contains(problem);
    }
}
