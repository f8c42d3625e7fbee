package dev.federation.cli;

import dev.federation.api.manifest.BundleReader;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** What {@code -f} names: a file, a pipe, or standard input. */
final class Input {
    final String name;
    final byte[] content;

    private Input(String name, InputStream source) throws IOException {
        this.name = name;
        content = source.readNBytes(BundleReader.MAX_BYTES + 1);
        if (content.length > BundleReader.MAX_BYTES) {
            throw new IllegalArgumentException(name + " is larger than " + (BundleReader.MAX_BYTES >> 20) + " MiB");
        }
    }

    static boolean isStandard(Path path) {
        return path.toString().equals("-");
    }

    static Input read(Path path, InputStream stdin) throws IOException {
        if (isStandard(path)) {
            return new Input("standard input", stdin);
        }
        // Unbuffered, the JDK seeks in it, which fails on the pipe of -f <(helm template .).
        try (InputStream source = new BufferedInputStream(new FileInputStream(path.toFile()))) {
            return new Input(path.toString(), source);
        }
    }
}
