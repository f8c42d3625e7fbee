package dev.federation.api.client;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A reply's body, fetched only as fast as it is read. The JDK's own stream would wait for ever on a connection that has
 * died in silence.
 */
final class StreamedBody implements BodySubscriber<String>, AutoCloseable {
    private record Received(
            List<ByteBuffer> buffers, @Nullable IOException end) {}

    private final Duration longestSilence;
    private final BlockingQueue<Received> arrivals = new LinkedBlockingQueue<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
    private Iterator<ByteBuffer> buffers = Collections.emptyIterator();
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    StreamedBody(Duration longestSilence) {
        this.longestSilence = longestSilence;
    }

    /**
     * @throws IOException whenever the body ends, because a complete stream is closed by its reader after the last
     *     event
     */
    byte next() throws IOException {
        while (!buffer.hasRemaining()) {
            if (buffers.hasNext()) {
                buffer = buffers.next();
            } else {
                buffers = take().iterator();
            }
        }
        return buffer.get();
    }

    private List<ByteBuffer> take() throws IOException {
        try {
            Received arrival = arrivals.poll(longestSilence.toMillis(), TimeUnit.MILLISECONDS);
            if (arrival == null) {
                throw new IOException("the stream fell silent");
            }
            if (arrival.end() != null) {
                throw arrival.end();
            }
            subscription.join().request(1);
            return arrival.buffers();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the call was interrupted");
        }
    }

    /** Already complete, so that the HTTP call returns as soon as the headers arrive. */
    @Override
    public CompletionStage<String> getBody() {
        return CompletableFuture.completedStage("");
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
        if (subscription.complete(given)) {
            given.request(1);
        } else {
            given.cancel();
        }
    }

    @Override
    public void onNext(List<ByteBuffer> item) {
        arrivals.add(new Received(item, null));
    }

    @Override
    public void onError(Throwable failure) {
        arrivals.add(new Received(List.of(), new IOException("the stream broke off", failure)));
    }

    @Override
    public void onComplete() {
        arrivals.add(new Received(List.of(), new IOException("the stream ended early")));
    }

    @Override
    public void close() {
        if (!subscription.cancel(false)) {
            subscription.join().cancel();
        }
    }
}
