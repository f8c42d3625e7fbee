package dev.federation.agent.delegation;

/** Ends a pass that has to wait for the cluster. It is tried again, and is no refusal. */
final class NotYet extends RuntimeException {
    private static final long serialVersionUID = 1;

    NotYet(String waitingFor) {
        super(waitingFor, null, false, false);
    }
}
