package dev.federation.server.http.limits;

import dev.federation.server.ops.settings.HeapBudget;
import dev.federation.server.ops.settings.LimitSettings;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.util.AttributeKey;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;

/**
 * Accounts for the memory of every HTTP/1 connection. Each port has its own budget, so a flood on the API's port keeps
 * no health probe out.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class ConnectionLimiter implements NettyServerCustomizer {
    private static final AttributeKey<MeteredConnection> METER = AttributeKey.valueOf(ConnectionLimiter.class, "meter");
    private static final int IPV6_NETWORK_BYTES = 8;

    private final HeapBudget budget;
    private final Map<Channel, PortMemory> ports = new ConcurrentHashMap<>();

    /** A connection that is closed at a limit may be in the middle of a message, which is no error to log. */
    private static final class CutOffMessages extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (!(cause instanceof PrematureChannelClosureException)) {
                context.fireExceptionCaught(cause);
            }
        }
    }

    ConnectionLimiter(LimitSettings limits) {
        budget = limits.budget();
    }

    @Override
    public HttpServer apply(HttpServer server) {
        return server.doOnChannelInit((observer, channel, remote) -> {
            if (channel.pipeline().get(NettyPipeline.HttpCodec) != null) {
                MeteredConnection meter = new MeteredConnection(
                        channel, ports.computeIfAbsent(channel.parent(), listener -> new PortMemory(listener, budget)));
                channel.attr(METER).set(meter);
                meter.install();
                channel.pipeline()
                        .addBefore(NettyPipeline.ReactiveBridge, NettyPipeline.RIGHT + "cutOff", new CutOffMessages());
            }
        });
    }

    /**
     * Notes that a token's limits now count this request. Its connection is then not closed to make room, unless it
     * stalls.
     */
    public static void countedFor(String subject, ServerWebExchange exchange) {
        HttpServerRequest request = ServerHttpRequestDecorator.getNativeRequest(exchange.getRequest());
        request.withConnection(connection -> Optional.ofNullable(
                        connection.channel().attr(METER).get())
                .ifPresent(meter -> meter.countedFor(subject)));
    }

    /** The peer's address. For IPv6 it is the /64 network, all of which one host may have. */
    public static String source(@Nullable SocketAddress peer) {
        if (!(peer instanceof InetSocketAddress socket)) {
            return "";
        }
        return socket.getAddress() instanceof Inet6Address address
                ? HexFormat.of().formatHex(address.getAddress(), 0, IPV6_NETWORK_BYTES)
                : socket.getHostString();
    }
}
