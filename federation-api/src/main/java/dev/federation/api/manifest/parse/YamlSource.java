package dev.federation.api.manifest.parse;

import java.util.BitSet;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Feeds SnakeYAML's scanner from a string. SnakeYAML's own reader copies its buffer after every 1,024 characters of a
 * token, so that one base64 value of a few megabytes takes half a minute.
 */
final class YamlSource extends StreamReader {
    private static final int[] NO_SNIPPET = {};

    /** The scanner sees the two halves of a surrogate pair as separate characters, and copies both into the value. */
    private final String text;

    /**
     * kubectl accepts a tab between tokens and SnakeYAML does not, so the scanner sees a space at these positions.
     * Values keep their tabs.
     */
    private final BitSet separatingTabs = new BitSet();

    private int index;
    private int documentStart;
    private int line;
    private int column;

    YamlSource(String written) {
        super("");
        text = withFinalNewline(written);
        boolean indenting = true;
        for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
            int c = text.codePointAt(i);
            indenting = c == '\n' || c == '\r' || (indenting && " \t-".indexOf(c) >= 0);
            if (c == '\t' && !indenting && text.charAt(i - 1) != '\\') {
                separatingTabs.set(i);
            } else if (!isPrintable(c)) {
                forward(i);
                throw ManifestException.unreadable(
                        line + 1, "a control character is not allowed; save the file as UTF-8 text");
            }
        }
    }

    /** kubectl adds a missing final newline, so a block scalar at the end of the file ends with a line break. */
    static String withFinalNewline(String text) {
        return text.endsWith("\n") ? text : text + "\n";
    }

    @Override
    public int peek() {
        return peek(0);
    }

    /** Zero past the end. */
    @Override
    public int peek(int ahead) {
        if (index + ahead >= text.length()) {
            return 0;
        }
        return separatingTabs.get(index + ahead) ? ' ' : text.charAt(index + ahead);
    }

    @Override
    public String prefix(int length) {
        return text.substring(index, Math.min(index + length, text.length()));
    }

    @Override
    public String prefixForward(int length) {
        String prefix = prefix(length);
        forward(length);
        return prefix;
    }

    @Override
    public void forward() {
        forward(1);
    }

    @Override
    public void forward(int length) {
        for (int i = 0; i < length && index < text.length(); i++) {
            char passed = text.charAt(index++);
            boolean endsLine = passed == '\r' ? peek() != '\n' : "\n\u0085\u2028\u2029".indexOf(passed) >= 0;
            line += endsLine ? 1 : 0;
            column = endsLine ? 0 : column + (Character.isLowSurrogate(passed) ? 0 : 1);
        }
    }

    @Override
    public Mark getMark() {
        return new Mark("manifest", index, line, column, NO_SNIPPET, 0);
    }

    @Override
    public int getIndex() {
        return index;
    }

    @Override
    public int getLine() {
        return line;
    }

    @Override
    public int getColumn() {
        return column;
    }

    @Override
    public int getDocumentIndex() {
        return index - documentStart;
    }

    @Override
    public void resetDocumentIndex() {
        documentStart = index;
    }
}
