package dev.federation.server.feature.checks.outgoing;

import dev.federation.api.json.Field;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** A definition's {@code headers}. Their values are secrets, so no error quotes one. */
final class ExtraHeaders {
    private static final Pattern NAME = Pattern.compile("[!#$%&'*+.^_`|~0-9A-Za-z-]+");
    private static final Pattern VALUE = Pattern.compile("[!-~]([ -~]*[!-~])?");
    private static final Pattern RESERVED = Pattern.compile(
            "host|connection|keep-alive|upgrade|expect|te|trailer|(transfer|accept)-encoding|content-.*|webhook-.*");

    private ExtraHeaders() {}

    static Map<String, String> read(Field headers) {
        Map<String, String> read = new LinkedHashMap<>();
        Set<String> seen = new HashSet<>();
        headers.entries().forEach((name, value) -> {
            String lowerCase = name.toLowerCase(Locale.ROOT);
            if (!NAME.matcher(name).matches()) {
                throw value.invalid("is not the name of a header");
            }
            if (RESERVED.matcher(lowerCase).matches()) {
                throw value.invalid("is a header that only the server may set");
            }
            if (!seen.add(lowerCase)) {
                throw value.invalid("is given twice");
            }
            if (!VALUE.matcher(value.text()).matches()) {
                throw value.invalid("must be printable ASCII on one line, not empty, with no space at either end");
            }
            read.put(name, value.text());
        });
        return read;
    }
}
