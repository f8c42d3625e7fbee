package dev.federation.api.text;

import java.util.regex.Pattern;

/** Shortens a user's text and puts it on one line, for quoting in a message. */
public final class Excerpt {
    private static final int LONGEST_QUOTE = 80;
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\p{Zs}&&[^ ]]");

    private Excerpt() {}

    public static String quoted(String text) {
        return '"' + of(text, LONGEST_QUOTE) + '"';
    }

    /** Invisible characters are spelled out, since they are often the mistake. */
    public static String of(String text, int longest) {
        String head = text.length() > longest ? text.substring(0, longest) + "..." : text;
        return INVISIBLE
                .matcher(head)
                .replaceAll(found -> String.format("<U+%04X>", found.group().codePointAt(0)));
    }
}
