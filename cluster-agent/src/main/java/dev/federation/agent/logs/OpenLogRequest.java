package dev.federation.agent.logs;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.loop.AgentLoop;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One request for a log, whose callbacks it moves onto the loop. Once it is closed, they have no effect. */
final class OpenLogRequest implements KubeApi.LogListener {
    private final AgentLoop loop;
    private final LogBatch batch;
    private final RequestSlots slot;
    private final Consumer<byte[]> bytes;
    private final Consumer<Optional<KubeApiException>> end;
    private KubeApi.@Nullable LogStream stream;
    /** Since when we have waited for the kubelet; null while we are not asking it for more. */
    private @Nullable Instant waitingSince;

    private boolean open;
    private boolean closed;

    /** The caller has taken a slot, and {@link #close} gives it back. */
    OpenLogRequest(
            AgentLoop loop,
            LogBatch batch,
            RequestSlots slot,
            Consumer<byte[]> bytes,
            Consumer<Optional<KubeApiException>> end) {
        this.loop = loop;
        this.batch = batch;
        this.slot = slot;
        this.bytes = bytes;
        this.end = end;
    }

    void start(Function<KubeApi.LogListener, KubeApi.LogStream> request) {
        waitingSince = loop.now();
        try {
            stream = request.apply(this);
        } catch (KubeApiException e) {
            ended(e);
        }
    }

    boolean isOpen() {
        return open;
    }

    boolean silentFor(Duration time) {
        return waitingSince != null && !loop.now().isBefore(waitingSince.plus(time));
    }

    void close() {
        if (!closed) {
            closed = true;
            slot.giveBack();
            if (stream != null) {
                stream.close();
            }
        }
    }

    @Override
    public void opened() {
        post(() -> {
            open = true;
            readOn();
        });
    }

    @Override
    public void received(byte[] more) {
        post(() -> {
            bytes.accept(more);
            readOn();
        });
    }

    @Override
    public void ended(@Nullable KubeApiException failure) {
        post(() -> {
            close();
            end.accept(Optional.ofNullable(failure));
        });
    }

    private void readOn() {
        waitingSince = null;
        batch.whenThereIsRoom(() -> {
            if (!closed) {
                waitingSince = loop.now();
                requireNonNull(stream).more();
            }
        });
    }

    private void post(Runnable task) {
        loop.post(() -> {
            if (!closed) {
                task.run();
            }
        });
    }
}
