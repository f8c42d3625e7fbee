package dev.federation.server.runtime.standby;

import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.ops.settings.NetworkDefaults;
import dev.federation.server.ops.settings.ServerPort;
import dev.federation.server.runtime.lease.Leadership;
import dev.federation.server.runtime.lease.Lease;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.util.AttributeKey;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.core.env.Environment;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;

/** Relays a standby's new connections to the active server, and closes connections to a former active server. */
@Component
final class StandbyForwarder implements NettyServerCustomizer {
    private static final AttributeKey<Boolean> PAST_THE_LIMIT =
            AttributeKey.valueOf(StandbyForwarder.class, "pastTheLimit");

    /** How long a connection stays open after the active server changes, so that replies in flight arrive. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final Lease lease;
    private final Environment environment;
    private final long maxRelays;
    /** If true, callers send their tokens unencrypted, and rely on those staying on this machine. */
    private final boolean plainOnLoopback;
    /** Each open connection, with the server that was active when it was accepted. */
    private final Map<Channel, Leadership> connections = new ConcurrentHashMap<>();

    StandbyForwarder(Lease lease, Environment environment, LimitSettings limits) {
        this.lease = lease;
        this.environment = environment;
        maxRelays = limits.standbyConnections();
        plainOnLoopback = NetworkDefaults.isPlainOnLoopback(environment);
        lease.onChange(this::changed);
    }

    @Override
    public HttpServer apply(HttpServer server) {
        return server.doOnChannelInit((observer, channel, remote) -> {
            if (ServerPort.API.accepted(channel.localAddress(), environment)) {
                accepted(channel);
            }
        });
    }

    /** The 503 for a request that reaches this server while it is not active. */
    ApiProblem refusal(ServerHttpRequest request) {
        if (lease.leadership() instanceof Leadership.OtherServer other && wouldLeak(other)) {
            return ApiProblem.unavailable("the active server is on another machine, and this standby forwards there"
                    + " only if it has TLS (server.ssl) or an address other than loopback (server.address)");
        }
        HttpServerRequest arrived = ServerHttpRequestDecorator.getNativeRequest(request);
        AtomicBoolean pastTheLimit = new AtomicBoolean();
        arrived.withConnection(
                connection -> pastTheLimit.set(connection.channel().hasAttr(PAST_THE_LIMIT)));
        return pastTheLimit.get()
                ? ApiProblem.unavailable("this standby forwards " + maxRelays
                        + " connections, which is the limit (federation.limits.standby-connections)")
                : lease.refusal();
    }

    private void accepted(Channel channel) {
        Leadership now = lease.leadership();
        if (now instanceof Leadership.OtherServer other && other.address() != null && !wouldLeak(other)) {
            if (connections.size() < maxRelays) {
                channel.pipeline().addFirst(new TcpRelay(other.address()));
            } else {
                channel.attr(PAST_THE_LIMIT).set(true);
            }
        }
        connections.put(channel, now);
        channel.closeFuture().addListener(closed -> connections.remove(channel));
    }

    private boolean wouldLeak(Leadership.OtherServer active) {
        InetSocketAddress there = active.address();
        return plainOnLoopback && there != null && !there.getAddress().isLoopbackAddress();
    }

    /** Closes connections that lead to the wrong server. While no server is active they stay open, and get 503. */
    private void changed(Leadership now) {
        if (now instanceof Leadership.NoServer) {
            return;
        }
        connections.forEach((channel, then) -> {
            boolean misled =
                    now instanceof Leadership.ThisServer ? then instanceof Leadership.OtherServer : !now.equals(then);
            if (misled) {
                Mono.delay(GRACE)
                        .subscribe(tick -> channel.close().addListener(ChannelFutureListener.CLOSE_ON_FAILURE));
            }
        });
    }
}
