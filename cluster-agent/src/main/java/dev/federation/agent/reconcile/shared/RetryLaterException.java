package dev.federation.agent.reconcile.shared;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Ends a pass that has to wait for the cluster. It is tried again, and is no refusal. */
public final class RetryLaterException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_NAMED = 3;

    public RetryLaterException(String waitingFor) {
        super(waitingFor, null, false, false);
    }

    /** Goes on past each that has to wait, and then throws one that says what the first few wait for. */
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
