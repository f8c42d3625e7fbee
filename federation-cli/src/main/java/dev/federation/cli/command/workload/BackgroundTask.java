package dev.federation.cli.command.workload;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs work on a daemon thread, so that the caller's time limit holds even if a call hangs. */
record BackgroundTask<T>(Thread thread, FutureTask<T> result) {
    static <T> BackgroundTask<T> start(String name, Callable<T> work) {
        FutureTask<T> result = new FutureTask<>(work);
        Thread thread = new Thread(result, name);
        thread.setDaemon(true);
        thread.start();
        return new BackgroundTask<>(thread, result);
    }

    /** Empty if the limit passes or the caller is interrupted. Rethrows an exception from the work. */
    Optional<T> await(@Nullable Duration limit) {
        try {
            return Optional.of(limit == null ? result.get() : result.get(limit.toNanos(), TimeUnit.NANOSECONDS));
        } catch (TimeoutException late) {
            return Optional.empty();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } catch (ExecutionException failed) {
            throw failed.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(failed);
        }
    }
}
