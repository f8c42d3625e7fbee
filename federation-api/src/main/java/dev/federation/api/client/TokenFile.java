package dev.federation.api.client;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A token in a file. While the file is missing or empty, as when it is being written, the last token read is used. */
final class TokenFile implements TokenSource {
    private final Path file;
    private String last;

    TokenFile(Path file) {
        this.file = file;
        this.last = read(file);
        if (last.isEmpty()) {
            throw new IllegalArgumentException("the token file " + file + " is missing, unreadable or empty");
        }
    }

    @Override
    public synchronized String current() {
        String text = read(file);
        last = text.isEmpty() ? last : text;
        return last;
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException unreadable) {
            return "";
        }
    }
}
