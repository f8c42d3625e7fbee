package dev.federation.agent.reconcile.shared;

import static dev.federation.agent.Yamls.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApiException;
import dev.federation.api.json.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class RefusedExceptionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            422 | spec.containers[0].image: Required value                   | everywhere
            400 | cannot unmarshal string into Go struct field               | everywhere
            422 | nodePort: provided port is already allocated               | here
            422 | provided port is not in the valid range                    | here
            400 | admission webhook "policy.example.com" denied the request  | here
            422 | ValidatingAdmissionPolicy 'tags' denied request            | here
            422 | must be less than or equal to cpu limit of 1               | here
            403 | exceeded quota: compute                                    | here
            403 | error looking up service account ci/default: serviceaccount "default" not found | later
            404 | namespaces "ci" not found                                  | later
            429 | too many requests                                          | later
            500 | failed calling webhook                                     | later
            0   | connection reset                                           | later
            """)
    void anErrorIsAVerdictOnlyAsFarAsItReaches(int code, String message, String reach) {
        RuntimeException result = RefusedException.ofCreate(
                "Pod p", tree("resources: {requests: {cpu: 2}}"), new KubeApiException(code, "", message));
        assertThat(
                        result instanceof RefusedException refused
                                ? refused.refusal().everywhere() ? "everywhere" : "here"
                                : "later")
                .isEqualTo(reach);
    }

    @Test
    void aSecretsValuesAreNeverQuoted() {
        KubeApiException quoting =
                new KubeApiException(422, "Invalid", "hunter2 is weak; patch: {\"data\":{\"old\":\"b2xk\"}}");
        assertThat(RefusedException.ofUpdate(
                        "Secret s", tree("{kind: Secret, stringData: {password: hunter2}}"), quoting))
                .hasMessage("Secret s: [redacted] is weak; patch: [redacted]");
    }

    @Test
    void aValueIsHiddenInWhicheverEncodingItIsQuoted() {
        JsonNode secret = Json.MAPPER.readTree(
                "{\"kind\": \"Secret\", \"data\": {\"a\": \"aHVudGVyMg==\"}, \"stringData\": {\"b\": \"swordfish\"}}");

        assertThat(RefusedException.ofCreate(
                        "Secret s",
                        secret,
                        new KubeApiException(403, "Forbidden", "hunter2 and c3dvcmRmaXNo are weak")))
                .hasMessage("Secret s: [redacted] and [redacted] are weak");
    }
}
