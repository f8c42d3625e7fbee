package dev.federation.agent.delegation;

import dev.federation.api.facts.AttemptId;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs an attempt's passes on the workers, one at a time, and brings the effect of each back to the loop. */
final class PassRunner {
    private final AttemptId id;
    private final AttemptContext shared;
    private final History history;
    private final Supplier<@Nullable Order> currentOrder;
    private final BiConsumer<Order, Runnable> onEnd;
    private boolean running;

    /** {@code onEnd} runs on the loop after each pass, with the pass's order and the effect that it is to apply. */
    PassRunner(
            AttemptId id,
            AttemptContext shared,
            History history,
            Supplier<@Nullable Order> currentOrder,
            BiConsumer<Order, Runnable> onEnd) {
        this.id = id;
        this.shared = shared;
        this.history = history;
        this.currentOrder = currentOrder;
        this.onEnd = onEnd;
    }

    boolean isRunning() {
        return running;
    }

    boolean mayStart(Retry retry) {
        return !running && retry.isDue() && shared.acting().get();
    }

    /** {@code work} blocks, and returns its effect on the attempt. If it throws, the effect is {@code failed}. */
    void start(Order order, Function<Pass, Runnable> work, Consumer<RuntimeException> failed) {
        running = true;
        Pass pass = new Pass(
                shared.site(),
                id,
                order.delegation().namespace(),
                history,
                () -> shared.acting().get() && order.equals(currentOrder.get()));
        shared.workers()
                .run(
                        () -> {
                            Runnable effect = work.apply(pass);
                            return () -> finish(order, effect);
                        },
                        e -> finish(order, () -> failed.accept(e)));
    }

    private void finish(Order order, Runnable effect) {
        running = false;
        onEnd.accept(order, effect);
    }
}
