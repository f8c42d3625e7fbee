package dev.federation.api.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.TokenSource;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A client connects to nothing until its first call, and none is made here. */
class PlainHttpTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://hub.test",
                "HTTP://hub.test",
                "http://192.0.2.1:8080",
                "http://0.0.0.0",
                "http://127.0.0.1.hub.test",
                "http://localhost.hub.test",
                "http://hub.localhost",
                "http://0127.0.0.1",
                "http://[2001:db8::1]",
                "http://[::ffff:192.0.2.1]"
            })
    void plainHttpToAnotherMachineIsRefusedUnlessAllowed(URI url) {
        assertThatThrownBy(() -> client(url, PlainHttp.LOOPBACK_ONLY))
                .hasMessageContaining("FEDERATION_ALLOW_PLAIN_HTTP=true");
        assertThatCode(() -> client(url, PlainHttp.ANYWHERE)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://hub.test",
                "http://LocalHost:8080",
                "http://127.8.9.10",
                "http://[::1]",
                "http://[0:0:0:0:0:0:0:1]"
            })
    void tlsAndLoopbackNeedNoSetting(URI url) {
        assertThatCode(() -> client(url, PlainHttp.LOOPBACK_ONLY)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({"true, ANYWHERE", "false, LOOPBACK_ONLY", "'', LOOPBACK_ONLY", "0, LOOPBACK_ONLY"})
    void onlyTrueAllowsIt(String value, PlainHttp expected) {
        assertThat(PlainHttp.of(Map.of(PlainHttp.VARIABLE, value)::get)).isEqualTo(expected);
    }

    private static FederationClient client(URI url, PlainHttp plainHttp) {
        return new FederationClient(url, TokenSource.of("t"), null, Proxies.NONE, plainHttp);
    }
}
