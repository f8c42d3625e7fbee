package dev.federation.agent.delegation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Ends a pass that has to wait for the cluster. It is tried again, and is no refusal. */
final class NotYet extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MOST_NAMED = 3;

    NotYet(String waitingFor) {
        super(waitingFor, null, false, false);
    }

    /** Goes on past each that has to wait, and then throws one that says what the first few wait for. */
    static <T> void tryEach(List<T> subjects, Consumer<T> step) {
        List<String> waits = new ArrayList<>();
        for (T subject : subjects) {
            try {
                step.accept(subject);
            } catch (NotYet e) {
                waits.add(String.valueOf(e.getMessage()));
            }
        }
        List<String> distinct = waits.stream().distinct().toList();
        if (!distinct.isEmpty()) {
            String more = distinct.size() > MOST_NAMED ? "; and " + (distinct.size() - MOST_NAMED) + " more" : "";
            throw new NotYet(
                    String.join("; ", distinct.stream().limit(MOST_NAMED).toList()) + more);
        }
    }
}
