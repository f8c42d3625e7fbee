package dev.federation.api.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxiesTest {
    private static final URI HUB = URI.create("https://hub.example.com");

    @Test
    void credentialsAreDecodedAndNeverShown() {
        HttpProxy proxy = Proxies.of(Map.of("https_proxy", "http://a%3Ab:p+%40ss@proxy.example.com")::get)
                .forHttps(HUB);

        assertThat(proxy).isEqualTo(new HttpProxy("proxy.example.com", 80, "a:b", "p+@ss"));
        assertThat(proxy).hasToString("proxy.example.com:80");
    }

    @ParameterizedTest
    @ValueSource(strings = {"socks5://u:secret@proxy.example.com", "http://u:secret@p@proxy", "http://u:secret x@p"})
    void anUnusableProxyIsRefusedWithoutBeingQuoted(String text) {
        assertThatThrownBy(() -> Proxies.of(Map.of("HTTPS_PROXY", text)::get).checked())
                .hasMessageStartingWith("HTTPS_PROXY must be")
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http://hub.example.com   | ''                  | false
            https://hub.example.com. | ''                  | true
            https://hub.example.com  | a.test, example.com | false
            https://hub.example.com  | 192.0.2.0/24        | true
            https://[2001:db8::7]    | 2001:db8::/32       | false
            https://[2001:db9::7]    | 2001:db8::/32       | true
            https://192.0.2.7        | 2001:db8::/0        | true
            """)
    void onlyHttpsOutsideNoProxyIsProxied(URI url, String noProxy, boolean proxied) {
        Proxies proxies = Proxies.of(Map.of("HTTPS_PROXY", "proxy.example.com:3128", "NO_PROXY", noProxy)::get);

        assertThat(proxies.forHttps(url) != null).isEqualTo(proxied);
    }
}
