package dev.federation.server.ops.settings;

import dev.federation.api.text.Quantities;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.ConstructorBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code federation.logs.*} settings.
 *
 * @param keepBytes how much of the end of a workload's log is kept
 * @param keepForReadersBytes how much is kept while a connected reader has not had it yet
 */
@ConfigurationProperties("federation.logs")
public record LogSettings(long keepBytes, long keepForReadersBytes) {
    @ConstructorBinding
    LogSettings(@DefaultValue("10Mi") String keep, @DefaultValue("256Mi") String keepForReaders) {
        this(size("federation.logs.keep", keep), size("federation.logs.keep-for-readers", keepForReaders));
    }

    static long size(String setting, String text) {
        String rule = setting + " must be a positive size such as 512Ki or 10Mi, not \"" + text + "\"";
        try {
            long bytes = Quantities.parse("memory", text);
            if (bytes <= 0 || !Quantities.isWhole(text)) {
                throw new StartupException(rule);
            }
            return bytes;
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new StartupException(rule, e);
        }
    }
}
