package dev.federation.server.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Jazzer's way in. Its arguments are a parser's name and the corpus folder, to which the examples are added. */
public final class FuzzTarget {
    private static Contract contract;

    private FuzzTarget() {}

    public static void fuzzerInitialize(String[] arguments) throws IOException {
        contract = Parser.named(arguments[0]).contract();
        int count = 0;
        for (String example : contract.examples()) {
            Files.writeString(Path.of(arguments[1], "example-" + count++), example);
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        contract.accepts(input);
    }
}
