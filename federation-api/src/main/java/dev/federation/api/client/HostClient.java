package dev.federation.api.client;

import dev.federation.api.net.Certificates;
import dev.federation.api.net.HttpProxy;
import dev.federation.api.net.Loopback;
import dev.federation.api.net.Proxies;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.nio.channels.UnresolvedAddressException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** The JDK's HTTP client, set up with the certificate authorities and the proxy for one host. */
final class HostClient {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final int PROXY_REFUSED = 407;

    private final @Nullable HttpProxy proxy;
    private final HttpClient http;

    HostClient(URI url, @Nullable Path caFile, Proxies proxies) {
        proxy = proxies.forHttps(url);
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIMEOUT);
        if (proxy != null) {
            builder.proxy(ProxySelector.of(InetSocketAddress.createUnresolved(proxy.host(), proxy.port())));
        } else if (Loopback.is(url.getHost())) {
            // The JVM's own proxy settings could carry a plain request off this machine.
            builder.proxy(HttpClient.Builder.NO_PROXY);
        }
        http = (caFile == null ? builder : builder.sslContext(Certificates.trustingOnly(caFile, "the CA file")))
                .build();
    }

    <T> HttpResponse<T> send(HttpRequest.Builder request, BodyHandler<T> reader) throws IOException {
        HttpRequest.Builder sent = request.copy();
        // The JDK sends this header only to the proxy. An Authenticator would also intercept the server's 401.
        if (proxy != null && proxy.user() != null) {
            byte[] login = (proxy.user() + ":" + proxy.password()).getBytes(StandardCharsets.UTF_8);
            sent.header("Proxy-Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
        }
        try {
            HttpResponse<T> response = http.send(sent.build(), reader);
            if (response.statusCode() == PROXY_REFUSED) {
                throw new FederationException(
                        PROXY_REFUSED, "the proxy wants a user and password, or others than HTTPS_PROXY has", null);
            }
            return response;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new FederationException(FederationException.NO_REPLY, "the call was interrupted", interrupted);
        }
    }

    String describe(IOException failure) {
        return Certificates.refusal(failure, "FEDERATION_CA_FILE")
                .orElseGet(() -> cause(failure) + (proxy == null ? "" : " (through the proxy " + proxy + ")"));
    }

    /** The JDK's client leaves its commonest failures without a message. */
    private static String cause(IOException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnresolvedAddressException) {
                return "unknown host";
            }
            if (cause.getMessage() != null) {
                return cause.getMessage();
            }
        }
        return failure instanceof ConnectException
                ? "cannot connect"
                : failure.getClass().getSimpleName();
    }
}
