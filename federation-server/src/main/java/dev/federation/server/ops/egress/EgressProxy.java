package dev.federation.server.ops.egress;

import dev.federation.api.net.HttpProxy;
import dev.federation.api.net.Proxies;
import dev.federation.server.ops.settings.StartupException;
import java.net.URI;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.client.HttpClient;
import reactor.netty.transport.ProxyProvider;

/** Applies {@code HTTPS_PROXY} and {@code NO_PROXY}, which Reactor Netty ignores. */
@Component
public final class EgressProxy {
    private final Proxies proxies;

    public EgressProxy(Environment environment) {
        try {
            proxies = Proxies.of(environment::getProperty).checked();
        } catch (IllegalArgumentException unusable) {
            throw new StartupException(String.valueOf(unusable.getMessage()), unusable);
        }
    }

    /** The client to call this URL with. A proxied call starts off the event loops, since it looks the proxy up. */
    public Mono<HttpClient> clientFor(URI url, HttpClient client) {
        HttpProxy proxy = proxies.forHttps(url);
        return proxy == null
                ? Mono.just(client)
                : Mono.fromCallable(() -> client.proxy(spec -> tunnel(spec, proxy)))
                        .subscribeOn(Schedulers.boundedElastic());
    }

    private static void tunnel(ProxyProvider.TypeSpec spec, HttpProxy proxy) {
        ProxyProvider.Builder tunnel =
                spec.type(ProxyProvider.Proxy.HTTP).host(proxy.host()).port(proxy.port());
        String user = proxy.user();
        if (user != null) {
            tunnel.username(user).password(name -> proxy.password());
        }
    }
}
