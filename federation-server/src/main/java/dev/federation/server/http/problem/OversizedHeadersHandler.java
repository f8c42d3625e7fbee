package dev.federation.server.http.problem;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;

/** Reactor Netty refuses headers that are too long with a bare 431, before any handler runs. This adds the reason. */
@Component
final class OversizedHeadersHandler implements NettyServerCustomizer {
    private static final HttpStatus STATUS = HttpStatus.REQUEST_HEADER_FIELDS_TOO_LARGE;

    private final byte[] problem;

    OversizedHeadersHandler(ServerProperties server) {
        problem = ApiProblem.of(
                        STATUS,
                        "the request's headers, with its token, are above the limit of "
                                + server.getMaxHttpRequestHeaderSize().toBytes()
                                + " bytes (server.max-http-request-header-size); an ID token is shorter if its issuer"
                                + " lists fewer groups in it")
                .toJson();
    }

    @Override
    public HttpServer apply(HttpServer server) {
        return server.doOnChannelInit((observer, channel, remote) -> {
            if (channel.pipeline().get(NettyPipeline.HttpCodec) != null) {
                channel.pipeline().addAfter(NettyPipeline.HttpCodec, "oversizedHeaders", new AddReason());
            }
        });
    }

    private final class AddReason extends ChannelOutboundHandlerAdapter {
        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) throws Exception {
            if (message instanceof FullHttpResponse bare && bare.status().code() == STATUS.value()) {
                FullHttpResponse explained = bare.replace(Unpooled.wrappedBuffer(problem));
                bare.release();
                explained
                        .headers()
                        .set(HttpHeaderNames.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE)
                        .setInt(HttpHeaderNames.CONTENT_LENGTH, problem.length);
                super.write(context, explained, promise);
            } else {
                super.write(context, message, promise);
            }
        }
    }
}
