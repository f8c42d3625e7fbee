package dev.federation.server.ops.settings;

/**
 * Stops the start, usually for a wrong setting. Its message is all that the operator sees, so it names the setting and
 * holds no secret.
 */
public final class StartupException extends RuntimeException {
    public StartupException(String message) {
        super(message);
    }

    public StartupException(String message, Throwable cause) {
        super(message, cause);
    }
}
