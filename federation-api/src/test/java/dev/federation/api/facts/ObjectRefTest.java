package dev.federation.api.facts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import org.junit.jupiter.api.Test;

class ObjectRefTest {
    private static final ObjectRef OWN = new ObjectRef("apps/v1", "Deployment", "web");
    private static final ObjectRef OTHER = OWN.withOtherNamespace("shop");

    @Test
    void anotherNamespaceIsPartOfTheIdentity() {
        assertThat(OWN.id()).isEqualTo("Deployment.apps/web");
        assertThat(OTHER.id()).isEqualTo("Deployment.apps/shop/web");
        assertThat(OTHER).hasToString("Deployment shop/web");
    }

    @Test
    void anObjectInItsWorkloadsNamespaceHasTheJsonOfTheFirstRelease() {
        String released = "{\"apiVersion\":\"apps/v1\",\"kind\":\"Deployment\",\"name\":\"web\",\"namespace\":false}";

        assertThat(Json.MAPPER.writeValueAsString(OWN)).isEqualTo(released);
        assertThat(Json.MAPPER.readValue(released, ObjectRef.class)).isEqualTo(OWN);
    }

    @Test
    void anotherNamespaceHasAKeyOfItsOwn() {
        String json = Json.MAPPER.writeValueAsString(OTHER);

        assertThat(json).contains("\"otherNamespace\":\"shop\"", "\"namespace\":false");
        assertThat(Json.MAPPER.readValue(json, ObjectRef.class)).isEqualTo(OTHER);
    }
}
