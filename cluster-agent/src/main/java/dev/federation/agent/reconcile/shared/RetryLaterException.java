package dev.federation.agent.reconcile.shared;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Ends a pass that has to wait for the cluster. The pass is tried again, and this does not count as a refusal. */
public final class RetryLaterException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_NAMED = 3;

    public RetryLaterException(String waitingFor) {
        super(waitingFor, null, false, false);
    }

    /** Runs the step for every subject, even if some have to wait. Then throws once, naming the first few waits. */
    public static <T> void tryEach(List<T> subjects, Consumer<T> step) {
        List<String> waits = new ArrayList<>();
        for (T subject : subjects) {
            try {
                step.accept(subject);
            } catch (RetryLaterException e) {
                waits.add(String.valueOf(e.getMessage()));
            }
        }
        List<String> distinct = waits.stream().distinct().toList();
        if (!distinct.isEmpty()) {
            String more = distinct.size() > MAX_NAMED ? "; and " + (distinct.size() - MAX_NAMED) + " more" : "";
            throw new RetryLaterException(
                    String.join("; ", distinct.stream().limit(MAX_NAMED).toList()) + more);
        }
    }
}
