package dev.federation.server.ops.settings;

/** Stops the start. Its message is all that the operator sees, so it names the setting and holds no secret. */
public final class WrongSetting extends RuntimeException {
    public WrongSetting(String message) {
        super(message);
    }

    public WrongSetting(String message, Throwable cause) {
        super(message, cause);
    }
}
