package dev.federation.agent.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request for a log. No thread waits for it, and the socket is read only on demand. */
final class LogResponse implements KubeApi.LogStream {
    private static final int LONGEST_REFUSAL = 8192;

    private final KubeApi.LogListener listener;
    private final CompletableFuture<AsyncBody> accepted = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final ByteArrayOutputStream refusal = new ByteArrayOutputStream();

    LogResponse(KubeApi.LogListener listener) {
        this.listener = listener;
    }

    void send(HttpClient client, Supplier<HttpRequest> request) {
        try {
            CompletableFuture<HttpResponse<AsyncBody>> reply = client.consumeBytes(request.get(), this::take);
            when(closed, () -> reply.cancel(true));
            when(reply, (response, failure) -> {
                if (response != null) {
                    read(response);
                } else {
                    fail(failure);
                }
            });
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    @Override
    public void more() {
        when(accepted, () -> accepted.join().consume());
    }

    @Override
    public void close() {
        closed.complete(null);
    }

    private void read(HttpResponse<AsyncBody> response) {
        AsyncBody body = response.body();
        when(closed, body::cancel);
        if (response.isSuccessful()) {
            accepted.complete(body);
            listener.opened();
        } else {
            body.consume();
        }
        when(body.done(), (nothing, failure) -> {
            if (!response.isSuccessful()) {
                listener.ended(ApiServerHttp.failure(response.code(), refusal.toByteArray()));
            } else if (failure != null) {
                fail(failure);
            } else {
                listener.ended(null);
            }
        });
    }

    private void take(List<ByteBuffer> buffers, AsyncBody body) {
        ByteBuffer all = ByteBuffer.allocate(
                buffers.stream().mapToInt(ByteBuffer::remaining).sum());
        buffers.forEach(all::put);
        if (accepted.isDone()) {
            listener.received(all.array());
        } else if (refusal.size() < LONGEST_REFUSAL) {
            refusal.writeBytes(all.array());
            body.consume();
        } else {
            body.cancel();
        }
    }

    private void fail(@Nullable Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        listener.ended(new KubeApiException(KubeApiException.NO_ANSWER, "", "no answer from the API server: " + cause));
    }

    private static void when(CompletableFuture<?> done, Runnable then) {
        when(done, (result, failure) -> then.run());
    }

    private static <T> void when(CompletableFuture<T> done, BiConsumer<@Nullable T, @Nullable Throwable> then) {
        done.whenComplete(then).exceptionally(handledAbove -> null);
    }
}
