package dev.federation.server;

import dev.federation.server.ops.settings.StartupException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.web.server.PortInUseException;
import org.springframework.core.NestedExceptionUtils;

/** Says why a start failed: in one line where a setting is to blame, else with the stack trace. */
final class StartFailure {
    private StartFailure() {}

    static String describe(Throwable failure) {
        return causes(failure, StartupException.class)
                .reduce((outer, inner) -> inner)
                .map(StartFailure::wrongSetting)
                .or(() -> cause(failure, BindException.class).map(StartFailure::unreadable))
                .or(() -> cause(failure, PortInUseException.class).map(StartFailure::portInUse))
                .or(() -> cause(failure, java.net.BindException.class).map(StartFailure::cannotListen))
                .or(() -> cause(failure, IllegalStateException.class).flatMap(StartFailure::unusableKeys))
                .map(line -> line.replaceAll("\\s*\\R\\s*", " "))
                .orElseGet(() -> stackTrace(failure));
    }

    /** The driver's refusal does not name its setting. */
    private static String wrongSetting(StartupException failure) {
        String message = String.valueOf(failure.getMessage());
        return message.contains("does not support SSL")
                ? message + " To connect unencrypted, put sslmode=disable in the query of spring.datasource.url"
                : message;
    }

    private static String unreadable(BindException failure) {
        ConfigurationProperty property = failure.getProperty();
        return (property == null ? failure.getName() : property.getName()) + " is not valid: "
                + NestedExceptionUtils.getMostSpecificCause(failure).getMessage();
    }

    /** Spring has no exception of its own for this. */
    private static Optional<String> unusableKeys(IllegalStateException failure) {
        return Optional.ofNullable(failure.getMessage())
                .filter(message -> message.startsWith("Unable to create key store"))
                .map(message -> "the certificate or key of server.ssl is not usable. " + message);
    }

    private static String portInUse(PortInUseException failure) {
        return "port " + failure.getPort() + " is in use; free it, or change server.port or management.server.port";
    }

    private static String cannotListen(java.net.BindException failure) {
        return "cannot listen (" + failure.getMessage() + "); check server.address and the ports";
    }

    private static <T extends Throwable> Optional<T> cause(Throwable failure, Class<T> type) {
        return causes(failure, type).findFirst();
    }

    private static <T extends Throwable> Stream<T> causes(Throwable failure, Class<T> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(type::isInstance)
                .map(type::cast);
    }

    private static String stackTrace(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
