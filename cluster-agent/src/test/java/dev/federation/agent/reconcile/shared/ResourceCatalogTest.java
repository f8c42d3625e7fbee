package dev.federation.agent.reconcile.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.ObjectRef;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResourceCatalogTest {
    private static final ObjectRef OWN = new ObjectRef("v1", "Pod", "p");
    private static final ObjectRef OTHER = OWN.withOtherNamespace("shop");

    private final ResourceCatalog catalog =
            new ResourceCatalog(AgentLimits.DEFAULT, new KubeApi.Discovery("v1.34.0", List.of(ResourceType.POD)));

    @Test
    void anObjectOfAnotherNamespaceIsRefused() {
        assertThat(catalog.admit("ci", OWN)).isEqualTo(ResourceType.POD);
        assertThatThrownBy(() -> catalog.admit("ci", OTHER))
                .isInstanceOf(RefusedException.class)
                .hasMessage("Pod shop/p: this cluster's agent acts only in the workload's namespace, ci");
    }

    @Test
    void anObjectOfAnotherNamespaceIsNotLookedUpInTheWorkloads() {
        assertThat(catalog.find(OWN)).isPresent();
        assertThat(catalog.find(OTHER)).isEmpty();
        assertThat(catalog.allows("ci", OTHER)).isFalse();
    }
}
