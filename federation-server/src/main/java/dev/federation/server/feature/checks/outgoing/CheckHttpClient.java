package dev.federation.server.feature.checks.outgoing;

import dev.federation.api.json.Field;
import dev.federation.api.text.Durations;
import dev.federation.server.ops.egress.EgressProxy;
import dev.federation.server.ops.egress.TrustedAuthorities;
import dev.federation.server.ops.settings.CheckSettings;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.proxy.ProxyConnectException;
import java.io.ByteArrayOutputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.netty.ByteBufFlux;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientResponse;
import reactor.netty.resources.ConnectionProvider;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** The HTTP client of all checks. It can be used only through a {@link CheckEndpoint}, whose host is allowed. */
public final class CheckHttpClient implements AutoCloseable {
    /** Refuses duplicate keys, so that a reply cannot have two outcomes. */
    private static final JsonMapper STRICT = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private final CheckSettings settings;
    private final EgressProxy egress;
    private final Scheduler time;
    private final ConnectionProvider connections;
    private final HttpClient client;

    public CheckHttpClient(CheckSettings settings, EgressProxy egress, Scheduler time) {
        this.egress = egress;
        this.time = time;
        this.settings = settings;
        // The provider keeps a pool for each host and port, so a slow host holds up only its own calls.
        connections = ConnectionProvider.builder("checks")
                .maxConnections(settings.maxCallsPerHost())
                .pendingAcquireMaxCount(-1)
                .pendingAcquireTimeout(settings.callTimeout())
                .build();
        int connectMillis =
                (int) Math.min(Integer.MAX_VALUE, settings.callTimeout().toMillis() + 1);
        HttpClient plain = HttpClient.create(connections)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, connectMillis)
                .followRedirect(false)
                .disableRetry(true)
                .keepAlive(false);
        client = TrustedAuthorities.trusting(plain, "federation.checks.ca-file", settings.caFile());
    }

    /** Reads {@code url} and {@code headers} from a definition. */
    public CheckEndpoint endpoint(Field definition) {
        return new CheckEndpoint(
                this,
                UrlTemplate.read(definition.get("url"), settings.allowedHosts()),
                ExtraHeaders.read(definition.get("headers")));
    }

    @Override
    public void close() {
        connections.dispose();
    }

    Mono<CallResult> post(URI url, Map<String, String> headers, byte[] body) {
        return Mono.defer(() -> {
            // The timeout starts once connected. If waiting for a free connection counted, calls under load would have
            // no time left.
            Sinks.Empty<Void> connected = Sinks.empty();
            return egress.clientFor(url, client)
                    .flatMap(via -> via.headers(sent -> {
                                sent.set(HttpHeaderNames.USER_AGENT, "federation");
                                headers.forEach(sent::set);
                                sent.setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
                            })
                            .post()
                            .uri(url)
                            .send((request, out) -> {
                                connected.tryEmitEmpty();
                                return out.sendByteArray(Mono.just(body));
                            })
                            .response(this::read)
                            .single())
                    .timeout(connected.asMono().then(Mono.delay(settings.callTimeout(), time)))
                    .onErrorResume(failure -> Mono.just(new CallResult.NoReply(describe(failure))));
        });
    }

    private Mono<CallResult> read(HttpClientResponse response, ByteBufFlux body) {
        int status = response.status().code();
        String retryAfter = response.responseHeaders().get(HttpHeaderNames.RETRY_AFTER, "");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        return body.asByteArray()
                .doOnNext(bytes::writeBytes)
                .any(part -> bytes.size() > settings.maxReplyBytes())
                .map(tooLarge -> new CallResult.Received(
                        status, retryAfter, tooLarge ? MissingNode.getInstance() : json(bytes), tooLarge));
    }

    private static JsonNode json(ByteArrayOutputStream bytes) {
        try {
            return STRICT.readTree(bytes.toByteArray());
        } catch (JacksonException notJson) {
            return MissingNode.getInstance();
        }
    }

    /** Says what went wrong without the exception's message, which may quote the request or the reply. */
    private String describe(Throwable failure) {
        String limit = Durations.format(settings.callTimeout());
        String problem = "broke off the connection, or did not speak HTTP";
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) {
                return "has a certificate that is for another name, or not trusted (federation.checks.ca-file)";
            } else if (cause instanceof ProxyConnectException) {
                return "cannot be reached through the proxy (HTTPS_PROXY)";
            } else if (cause instanceof SSLException) {
                problem = "failed the TLS handshake";
            } else if (cause instanceof UnknownHostException) {
                return "has no address in DNS";
            } else if (cause instanceof ConnectTimeoutException) {
                return "accepted no connection within " + limit;
            } else if (cause instanceof ConnectException) {
                return "refused the connection";
            } else if (cause instanceof TimeoutException) {
                // The pool's exception is a subclass, in a package that is not public.
                return cause.getClass() == TimeoutException.class
                        ? "did not answer within " + limit
                        : "is busy with other calls (federation.checks.max-calls-per-host)";
            }
        }
        return problem;
    }
}
