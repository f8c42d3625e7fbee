package dev.federation.server.http.limits;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import reactor.netty.NettyPipeline;

/**
 * Keeps one connection, at its present size, in the group of its {@link PortMemory} that fits its state. It has a
 * handler on each side of the HTTP codec. Its fields belong to the connection's event loop.
 */
final class MeteredConnection {
    static final long CONNECTION_BYTES = 4 << 10;
    private static final long TLS_BYTES = 16 << 10;

    /** The memory of the filters and handlers of a request that is being answered. */
    private static final long REQUEST_BYTES = 24 << 10;

    /** A stalled stream also holds the rest of the page that was read for it from the database. */
    private static final long PAGE_BYTES = 256 << 10;

    /** A reply counts up to this size, since a larger one is counted by {@link BodyMemory}. */
    private static final long LARGEST_UNSENT_BYTES = 2 << 20;

    /** A larger request gets no grace period, or a few such requests would keep new connections waiting. */
    private static final long ORDINARY_REQUEST_BYTES = 64 << 10;

    private static final String EXTENDER_CALL = "POST /api/v1/extender/";

    private static final byte[] TOO_MANY = tooMany();

    private final Channel channel;
    private final PortMemory port;
    private final Bytes bytes = new Bytes();
    private @Nullable ConnectionGroup<MeteredConnection> group;

    /** The peer's address, or the token's subject once a token has been accepted on this connection. */
    private String owner;

    private long baseBytes = CONNECTION_BYTES;

    /** The memory of the requests that are arriving or unanswered. */
    private long requestBytes;

    private long unsentBytes;
    private int unanswered;
    private boolean inBody;
    private boolean hasReplied;
    private boolean stalled;
    private boolean hasRead;

    /** Whether this is kube-scheduler, which writes its URL, token included, into events on any status but 200. */
    private boolean ofScheduler;

    /** Whether a token's limits count the request that is being answered. */
    private boolean counted;

    /**
     * No longer metered: the connection has closed, is relayed by a standby, or is an agent's WebSocket, which has
     * limits of its own.
     */
    private boolean released;

    MeteredConnection(Channel channel, PortMemory port) {
        this.channel = channel;
        this.port = port;
        this.owner = ConnectionLimiter.source(channel.remoteAddress());
    }

    void install() {
        channel.pipeline()
                .addBefore(NettyPipeline.HttpCodec, "federation.bytes", bytes)
                .addAfter(NettyPipeline.HttpCodec, "federation.messages", new Messages());
        update();
    }

    /** Any thread may call this. */
    void countedFor(String subject) {
        if (!channel.eventLoop().inEventLoop()) {
            channel.eventLoop().execute(() -> countedFor(subject));
            return;
        }
        owner = subject;
        counted = unanswered > 0;
        requestBytes = unanswered == 1 ? 0 : requestBytes;
        update();
    }

    /** Closes the connection, unless it has left that group meanwhile. Any thread may call this. */
    void evictFrom(ConnectionGroup<MeteredConnection> full) {
        channel.eventLoop().execute(() -> {
            if (full.equals(group)) {
                close();
            }
        });
    }

    private void close() {
        if (stalled) {
            // Reset the connection, or the kernel would go on holding the unsent reply.
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
        } else if (!hasReplied && !ofScheduler) {
            channel.pipeline()
                    .context(bytes)
                    .writeAndFlush(Unpooled.wrappedBuffer(TOO_MANY))
                    .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        }
        release();
        // Close below the TLS handler, which would wait for the client to read its close_notify.
        channel.pipeline().firstContext().close().addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }

    private void release() {
        released = true;
        update();
    }

    private void update() {
        ConnectionGroup<MeteredConnection> next = groupOfState();
        if (group != null && !group.equals(next)) {
            group.remove(this);
        }
        group = next;
        if (next == null) {
            return;
        }
        long replyBytes = stalled ? PAGE_BYTES + Math.min(unsentBytes, LARGEST_UNSENT_BYTES) : 0;
        next.put(this, owner, baseBytes + requestBytes + replyBytes, System.nanoTime());
        port.makeRoom(next);
    }

    private @Nullable ConnectionGroup<MeteredConnection> groupOfState() {
        if (released) {
            return null;
        }
        if (stalled) {
            return port.stalled;
        }
        if (counted) {
            // No token's limits count the requests that are pipelined behind this one.
            return requestBytes == 0 ? null : port.idle;
        }
        boolean halfSent = requestBytes > 0 && unanswered == 0;
        return hasReplied || halfSent || requestBytes > ORDINARY_REQUEST_BYTES ? port.idle : port.fresh;
    }

    private static byte[] tooMany() {
        String body = "{\"type\":\"about:blank\",\"title\":\"Too Many Requests\",\"status\":429,\"detail\":\"too many"
                + " connections have yet to send a request with a valid token; the limit follows the server's heap\"}";
        return ("HTTP/1.1 429 Too Many Requests\r\nRetry-After: 1\r\nConnection: close\r\n"
                        + "Content-Type: application/problem+json\r\nContent-Length: " + body.length() + "\r\n\r\n"
                        + body)
                .getBytes(StandardCharsets.US_ASCII);
    }

    /** In front of the codec: sees requests that are not yet whole, and replies that the socket has not yet taken. */
    private final class Bytes extends ChannelDuplexHandler {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            boolean isHead = !released && !(inBody && unanswered <= 1);
            if (isHead && message instanceof ByteBuf read) {
                ofScheduler |= !hasRead
                        && read.toString(
                                        read.readerIndex(),
                                        Math.min(read.readableBytes(), EXTENDER_CALL.length()),
                                        StandardCharsets.US_ASCII)
                                .equals(EXTENDER_CALL);
                hasRead = true;
                requestBytes += (long) RequestHeadSize.BYTES_PER_CHARACTER * read.readableBytes();
                read.forEachByte(character -> {
                    requestBytes += character == '\n' ? RequestHeadSize.BYTES_PER_HEADER : 0;
                    return true;
                });
            }
            context.fireChannelRead(message);
            update();
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof SslHandshakeCompletionEvent) {
                baseBytes = CONNECTION_BYTES + TLS_BYTES;
                update();
            }
            context.fireUserEventTriggered(event);
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            int size = !released && message instanceof ByteBuf written ? written.readableBytes() : 0;
            unsentBytes += size;
            context.write(message, promise.unvoid()).addListener(done -> {
                unsentBytes -= size;
                if (stalled && unsentBytes == 0) {
                    stalled = false;
                    update();
                }
            });
        }

        @Override
        public void flush(ChannelHandlerContext context) {
            context.flush();
            if (unsentBytes > 0) {
                stalled = true;
                update();
            }
        }

        @Override
        public void handlerRemoved(ChannelHandlerContext context) {
            release();
        }
    }

    /** Behind the codec: sees where requests and replies begin and end. */
    private final class Messages extends ChannelDuplexHandler {
        private boolean informational;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof HttpRequest request) {
                long size = REQUEST_BYTES + RequestHeadSize.bytes(request.uri().length(), request.headers());
                requestBytes = unanswered++ == 0 ? size : requestBytes + size;
                inBody = true;
                if (group != null && hasReplied && unanswered == 1) {
                    // The connection is in use again, so it rejoins its group as the youngest.
                    group.remove(MeteredConnection.this);
                }
            }
            inBody &= !(message instanceof LastHttpContent);
            context.fireChannelRead(message);
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            if (message instanceof HttpResponse response) {
                informational = response.status().codeClass() == HttpStatusClass.INFORMATIONAL;
                hasReplied |= !informational;
                released |= response.status().equals(HttpResponseStatus.SWITCHING_PROTOCOLS);
            }
            if (message instanceof LastHttpContent && !informational) {
                unanswered = Math.max(0, unanswered - 1);
                requestBytes = unanswered == 0 ? 0 : requestBytes;
                counted = false;
            }
            boolean changed = message instanceof HttpResponse || message instanceof LastHttpContent;
            context.write(message, promise.unvoid()).addListener(done -> {});
            if (changed) {
                update();
            }
        }
    }
}
