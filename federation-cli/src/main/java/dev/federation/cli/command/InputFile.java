package dev.federation.cli.command;

import dev.federation.api.manifest.BundleReader;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** What {@code -f} names: a file, a pipe, or standard input. */
public final class InputFile {
    public final String name;
    public final byte[] content;

    private InputFile(String name, InputStream source) throws IOException {
        this.name = name;
        content = source.readNBytes(BundleReader.MAX_BYTES + 1);
        if (content.length > BundleReader.MAX_BYTES) {
            throw new IllegalArgumentException(name + " is larger than " + (BundleReader.MAX_BYTES >> 20) + " MiB");
        }
    }

    public static boolean isStdin(Path path) {
        return path.toString().equals("-");
    }

    public static InputFile read(Path path, InputStream stdin) throws IOException {
        if (isStdin(path)) {
            return new InputFile("standard input", stdin);
        }
        // Without a buffer the JDK seeks in the file, which fails on a pipe such as -f <(helm template .).
        try (InputStream source = new BufferedInputStream(new FileInputStream(path.toFile()))) {
            return new InputFile(path.toString(), source);
        }
    }
}
