package dev.federation.server.runtime.standby;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * Relays a new connection to the active server, byte for byte, so that TLS, WebSockets and streams pass unchanged. It
 * is first in the pipeline. If the active server cannot be reached, the relay removes itself and this server answers.
 */
final class TcpRelay extends ChannelInboundHandlerAdapter {
    private static final int CONNECT_WITHIN_MILLIS = 2_000;

    private final InetSocketAddress active;
    /** Bytes that a later handler had asked for already. No more are read until it is known where they go. */
    private final List<Object> early = new ArrayList<>();

    TcpRelay(InetSocketAddress active) {
        this.active = active;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        Channel client = context.channel();
        new Bootstrap()
                .group(client.eventLoop())
                .channel(client.getClass())
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_WITHIN_MILLIS)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .handler(new Pump(client))
                .connect(active)
                .addListener((ChannelFutureListener) connected -> {
                    if (!client.isActive()) {
                        early.forEach(ReferenceCountUtil::release);
                        connected.channel().close().addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
                    } else if (connected.isSuccess()) {
                        join(client, connected.channel());
                    } else {
                        context.fireChannelActive();
                        stepAside(client.pipeline());
                    }
                });
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        early.add(bytes);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        // Not passed on, since a later decoder would then ask for more bytes.
    }

    private void join(Channel client, Channel server) {
        ChannelPipeline pipeline = client.pipeline();
        while (!equals(pipeline.last())) {
            pipeline.removeLast();
        }
        pipeline.addLast(new Pump(server));
        stepAside(pipeline);
        client.config().setAutoRead(true);
        server.config().setAutoRead(true);
    }

    private void stepAside(ChannelPipeline pipeline) {
        pipeline.remove(this);
        early.forEach(pipeline::fireChannelRead);
        pipeline.fireChannelReadComplete();
    }

    /** Copies one direction. It reads no faster than the other side accepts. */
    private static final class Pump extends ChannelInboundHandlerAdapter {
        private final Channel other;

        Pump(Channel other) {
            this.other = other;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            other.writeAndFlush(bytes).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            other.config().setAutoRead(context.channel().isWritable());
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            other.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close().addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        }
    }
}
