package dev.federation.server.standby;

import dev.federation.server.lease.Leadership;
import dev.federation.server.lease.Lease;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServer;

/** Gives each new connection of a standby to a {@link Relay}, and closes those that lead to a former active server. */
@Component
final class Forwarding implements NettyServerCustomizer {
    /** Each costs two sockets. */
    private static final int MAX_RELAYS = 20_000;

    /** For the replies that are on their way. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final Lease lease;
    private final Environment environment;
    /** With who was active when each was accepted. */
    private final Map<Channel, Leadership> connections = new ConcurrentHashMap<>();

    Forwarding(Lease lease, Environment environment) {
        this.lease = lease;
        this.environment = environment;
        lease.onChange(this::changed);
    }

    @Override
    public HttpServer apply(HttpServer server) {
        return server.doOnChannelInit((observer, channel, remote) -> {
            if (channel.localAddress() instanceof InetSocketAddress local && isTheApi(local.getPort())) {
                accepted(channel);
            }
        });
    }

    private boolean isTheApi(int port) {
        return String.valueOf(port).equals(environment.getProperty("local.server.port"));
    }

    private void accepted(Channel channel) {
        Leadership now = lease.leadership();
        if (now instanceof Leadership.Theirs theirs && theirs.address() != null && connections.size() < MAX_RELAYS) {
            channel.pipeline().addFirst(new Relay(theirs.address()));
        }
        connections.put(channel, now);
        channel.closeFuture().addListener(closed -> connections.remove(channel));
    }

    /** Nothing is closed while no server is active: its requests are answered with 503. */
    private void changed(Leadership now) {
        if (now instanceof Leadership.Nobodys) {
            return;
        }
        connections.forEach((channel, then) -> {
            boolean misled = now instanceof Leadership.Ours ? then instanceof Leadership.Theirs : !now.equals(then);
            if (misled) {
                Mono.delay(GRACE)
                        .subscribe(tick -> channel.close().addListener(ChannelFutureListener.CLOSE_ON_FAILURE));
            }
        });
    }
}
