package dev.federation.server.feature.checks.outgoing;

import dev.federation.server.feature.checks.kind.CheckInput;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import reactor.core.publisher.Mono;

/** A definition's URL, on an allowed host, and the headers that go with each call to it. */
public final class CheckEndpoint {
    private final CheckHttpClient client;
    private final UrlTemplate url;
    private final Map<String, String> headers;

    CheckEndpoint(CheckHttpClient client, UrlTemplate url, Map<String, String> headers) {
        this.client = client;
        this.url = url;
        this.headers = headers;
    }

    /** The host, with its port if the URL names one. Messages show only this, since the rest may hold a secret. */
    public String host() {
        return url.authority();
    }

    /** The endpoint at a path under this one's, with the same query. */
    public CheckEndpoint below(String path) {
        return new CheckEndpoint(client, url.below(path), headers);
    }

    /**
     * A call that goes wrong gives {@link CallResult.NoReply}, not an error.
     *
     * @throws Placeholder.Unfilled if the workload has no value for a placeholder in the URL
     */
    public Mono<CallResult> post(CheckInput input, Map<String, String> ownHeaders, byte[] body) {
        URI filled = url.fill(input);
        Map<String, String> all = new LinkedHashMap<>(headers);
        all.putAll(ownHeaders);
        return client.post(filled, all, body);
    }
}
