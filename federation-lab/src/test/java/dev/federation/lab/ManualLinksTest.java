package dev.federation.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the relative links of the manual, and of the Markdown files in the repository's root. */
class ManualLinksTest {
    private static final Path REPOSITORY = Path.of("..").toAbsolutePath().normalize();
    private static final Path DOCS = REPOSITORY.resolve("docs");
    private static final Path INDEX = DOCS.resolve("README.md");

    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```");
    private static final Pattern CODE_SPAN = Pattern.compile("(`+).+?\\1");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.+)$");
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!\\w+:)([^)#\\s]*)(?:#([^)\\s]*))?[^)]*\\)");

    @Test
    void everyLinkLeadsToAFileAndHeadingThatExist() throws IOException {
        List<Path> pages = new ArrayList<>(pagesUnder(REPOSITORY, 1));
        pages.addAll(pagesUnder(DOCS, Integer.MAX_VALUE));
        List<String> broken = new ArrayList<>();

        for (Path page : pages) {
            brokenLinks(page).forEach(link -> broken.add(REPOSITORY.relativize(page) + " links to " + link));
        }

        assertThat(pages).contains(REPOSITORY.resolve("README.md"), INDEX);
        assertThat(broken).isEmpty();
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        List<Path> unlisted = new ArrayList<>(pagesUnder(DOCS, Integer.MAX_VALUE));

        links(INDEX).forEach(link -> unlisted.remove(link.file()));

        assertThat(unlisted).as("pages that docs/README.md does not list").containsExactly(INDEX);
    }

    @Test
    void aMissingFileOrHeadingIsFound(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("other.md"), "## 2. The `job` check's Job\n## Twice\n## Twice\n");
        Path page = Files.writeString(folder.resolve("page.md"), """
                # Top
                [a](#top) [b](other.md#2-the-job-checks-job) [c](other.md#twice-1) [d](https://example.com) `[e](code)`
                ```sh
                # comment [f](code)
                ```
                [g](gone.md) [h](other.md#top) [i](#comment) [j](other.md#twice-2)
                """);

        assertThat(brokenLinks(page)).containsExactly("gone.md", "other.md#top", "#comment", "other.md#twice-2");
    }

    private static List<Path> pagesUnder(Path folder, int depth) throws IOException {
        try (Stream<Path> files = Files.walk(folder, depth)) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        }
    }

    private static List<String> brokenLinks(Path page) throws IOException {
        List<String> broken = new ArrayList<>();
        for (Link link : links(page)) {
            if (!Files.exists(link.file())
                    || (!link.anchor().isEmpty() && !anchors(link.file()).contains(link.anchor()))) {
                broken.add(link.asWritten());
            }
        }
        return broken;
    }

    private static List<Link> links(Path page) throws IOException {
        String prose = CODE_SPAN.matcher(withoutCodeBlocks(page)).replaceAll("");
        return RELATIVE_LINK
                .matcher(prose)
                .results()
                .map(link -> new Link(page, link.group(1), link.group(2) == null ? "" : link.group(2)))
                .toList();
    }

    /** As GitHub makes them: in lower case, without punctuation, and numbered when a heading repeats. */
    private static Set<String> anchors(Path page) throws IOException {
        Set<String> anchors = new HashSet<>();
        for (MatchResult heading :
                HEADING.matcher(withoutCodeBlocks(page)).results().toList()) {
            String plain = heading.group(1)
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N}_ -]", "")
                    .replace(' ', '-');
            String anchor = plain;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = plain + "-" + repeat;
            }
        }
        return anchors;
    }

    private static String withoutCodeBlocks(Path page) throws IOException {
        return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }

    /** The path is empty for a link within the page, and the anchor for a link to a whole file. */
    private record Link(Path page, String path, String anchor) {
        Path file() {
            return path.isEmpty() ? page : page.resolveSibling(path).normalize();
        }

        String asWritten() {
            return anchor.isEmpty() ? path : path + "#" + anchor;
        }
    }
}
