package dev.federation.agent.reconcile;

import dev.federation.agent.reconcile.shared.AttemptMemory;
import dev.federation.agent.reconcile.shared.AttemptOrder;
import dev.federation.agent.reconcile.shared.ReconcileContext;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RetryTimer;
import dev.federation.api.facts.AttemptId;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs an attempt's passes on the workers, one at a time, and brings the effect of each back to the loop. */
final class PassRunner {
    private final AttemptId id;
    private final ReconcileContext context;
    private final AttemptMemory memory;
    private final Supplier<@Nullable AttemptOrder> currentOrder;
    private final BiConsumer<AttemptOrder, Runnable> onEnd;
    private boolean running;

    /** {@code onEnd} runs on the loop after each pass, with the pass's order and the effect that it is to apply. */
    PassRunner(
            AttemptId id,
            ReconcileContext context,
            AttemptMemory memory,
            Supplier<@Nullable AttemptOrder> currentOrder,
            BiConsumer<AttemptOrder, Runnable> onEnd) {
        this.id = id;
        this.context = context;
        this.memory = memory;
        this.currentOrder = currentOrder;
        this.onEnd = onEnd;
    }

    boolean isRunning() {
        return running;
    }

    boolean mayStart(RetryTimer retry) {
        return !running && retry.isDue() && context.inSync().get();
    }

    /** {@code work} blocks, and returns its effect on the attempt. If it throws, the effect is {@code failed}. */
    void start(AttemptOrder order, Function<ReconcilePass, Runnable> work, Consumer<RuntimeException> failed) {
        running = true;
        ReconcilePass pass = new ReconcilePass(
                context.cluster(),
                id,
                order.delegation().namespace(),
                memory,
                () -> context.inSync().get() && order.equals(currentOrder.get()));
        context.workers()
                .run(
                        () -> {
                            Runnable effect = work.apply(pass);
                            return () -> finish(order, effect);
                        },
                        e -> finish(order, () -> failed.accept(e)));
    }

    private void finish(AttemptOrder order, Runnable effect) {
        running = false;
        onEnd.accept(order, effect);
    }
}
