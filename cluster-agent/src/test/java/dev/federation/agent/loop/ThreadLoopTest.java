package dev.federation.agent.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ThreadLoopTest {
    private static final int TASKS = 3 * ThreadLoop.MAX_WAITING;

    private final ThreadLoop loop = new ThreadLoop();
    private final Semaphore holdUp = new Semaphore(0);
    private final AtomicInteger posted = new AtomicInteger();
    private final BlockingQueue<Integer> ran = new LinkedBlockingQueue<>();

    @AfterEach
    void close() {
        holdUp.release();
        loop.close();
    }

    @Test
    void anotherThreadWaitsWhileTheLoopIsFarBehindAndLosesNothing() {
        floodTheHeldUpLoop();

        holdUp.release();

        await().until(() -> ran.size() == TASKS);
        assertThat(List.copyOf(ran)).isSorted();
    }

    @Test
    void theLoopNeverWaitsForItselfEvenAfterATaskHasFailed() {
        loop.post(() -> {
            throw new IllegalStateException("on purpose");
        });
        loop.post(this::flood);

        await().until(() -> ran.size() == TASKS);
        assertThat(List.copyOf(ran)).isSorted();
    }

    @Test
    void closingLetsAWaitingThreadGo() throws InterruptedException {
        Thread watch = floodTheHeldUpLoop();

        loop.close();
        watch.join();

        assertThat(ran).isEmpty();
    }

    private Thread floodTheHeldUpLoop() {
        loop.post(() -> {
            try {
                holdUp.acquire();
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        });
        await().until(holdUp::hasQueuedThreads);
        Thread watch = new Thread(this::flood);
        watch.start();
        await().until(() -> posted.get() >= ThreadLoop.MAX_WAITING && watch.getState() != Thread.State.RUNNABLE);
        assertThat(posted).hasValue(ThreadLoop.MAX_WAITING);
        return watch;
    }

    private void flood() {
        IntStream.range(0, TASKS).forEach(task -> {
            loop.post(() -> ran.add(task));
            posted.incrementAndGet();
        });
    }
}
