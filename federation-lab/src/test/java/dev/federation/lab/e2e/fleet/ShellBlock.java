package dev.federation.lab.e2e.fleet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An {@code sh} block of the README or of a page under {@code docs/}. */
record ShellBlock(String page, String text) {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```(?:sh|bash|shell)\\n(.*?)^ *```");

    /** The README's blocks first, then those of the pages by file name, whatever their folder. */
    static List<ShellBlock> all() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Fleet.REPOSITORY.resolve("README.md")));
        try (Stream<Path> docs = Files.walk(Fleet.REPOSITORY.resolve("docs"))) {
            docs.filter(page -> page.toString().endsWith(".md"))
                    .sorted(Comparator.comparing(Path::getFileName))
                    .forEach(pages::add);
        }
        List<ShellBlock> blocks = new ArrayList<>();
        for (Path page : pages) {
            BLOCK.matcher(Files.readString(page))
                    .results()
                    .forEach(block -> blocks.add(new ShellBlock(
                            page.getFileName().toString(), block.group(1).stripIndent())));
        }
        return blocks;
    }
}
