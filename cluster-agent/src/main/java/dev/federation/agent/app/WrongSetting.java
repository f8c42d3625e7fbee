package dev.federation.agent.app;

/** Stops the start. The message is the one line that the operator sees. */
final class WrongSetting extends RuntimeException {
    private static final long serialVersionUID = 1;

    WrongSetting(String message) {
        super(message);
    }
}
