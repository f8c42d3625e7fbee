package dev.federation.cli.output;

import java.io.Console;
import java.util.Optional;

/** Detects whether standard input and output are a terminal, so that fedctl can ask a question. */
public final class Terminal {
    private Terminal() {}

    public static boolean isAttached() {
        return Optional.ofNullable(System.console()).filter(Terminal::isReal).isPresent();
    }

    /**
     * From Java 22 on, a Console may exist although input or output is redirected, and only {@code isTerminal} tells.
     */
    private static boolean isReal(Console console) {
        try {
            return Runtime.version().feature() < 22
                    || (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException unknown) {
            return false;
        }
    }
}
