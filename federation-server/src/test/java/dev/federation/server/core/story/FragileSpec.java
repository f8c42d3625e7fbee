package dev.federation.server.core.story;

import dev.federation.server.core.workload.WorkloadSpec;
import java.util.AbstractList;
import java.util.List;
import java.util.function.Supplier;

/** Makes a spec that breaks one part of the server, as a bug there would. */
public final class FragileSpec {
    private FragileSpec() {}

    /** Reading the result's pod sets or objects throws while the supplied class is on the stack. */
    public static WorkloadSpec of(WorkloadSpec spec, Supplier<Class<?>> failIn) {
        return new WorkloadSpec(
                spec.digest(),
                spec.labels(),
                spec.placement(),
                fragile(spec.podSets(), failIn),
                spec.services(),
                fragile(spec.objects(), failIn),
                spec.keptAfterFinish(),
                spec.autoscaled(),
                spec.templates(),
                spec.variants(),
                spec.features(),
                spec.keepsObjects());
    }

    private static <T> List<T> fragile(List<T> items, Supplier<Class<?>> failIn) {
        return new AbstractList<>() {
            @Override
            public T get(int index) {
                Class<?> part = failIn.get();
                if (StackWalker.getInstance()
                        .walk(frames ->
                                frames.anyMatch(frame -> frame.getClassName().equals(part.getName())))) {
                    throw new IllegalStateException("in " + part.getSimpleName());
                }
                return items.get(index);
            }

            @Override
            public int size() {
                return items.size();
            }
        };
    }
}
