package dev.federation.agent.app;

/** Stops the start. The message is the one line that the operator sees. */
final class AgentSettingException extends RuntimeException {
    private static final long serialVersionUID = 1;

    AgentSettingException(String message) {
        super(message);
    }
}
