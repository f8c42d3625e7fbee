package dev.federation.cli.output;

import java.io.Console;
import java.util.Optional;

/** Whether a person is there to read and to answer. */
public final class Terminal {
    private Terminal() {}

    public static boolean isAttached() {
        return Optional.ofNullable(System.console()).filter(Terminal::isReal).isPresent();
    }

    /** From Java 22 on there may be a console although input or output is redirected, and only it can tell. */
    private static boolean isReal(Console console) {
        try {
            return Runtime.version().feature() < 22
                    || (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException unknown) {
            return false;
        }
    }
}
