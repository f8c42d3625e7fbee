package dev.federation.api.manifest.parse;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Tag;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Types a YAML scalar as kubectl does: with the booleans and integers of YAML 1.1, but no dates and no base 60. */
final class YamlScalars {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final Set<String> TRUE =
            Set.of("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON");
    private static final Set<String> FALSE =
            Set.of("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF");
    private static final Set<String> NULL = Set.of("", "~", "null", "Null", "NULL");
    private static final Pattern NOT_FINITE = Pattern.compile("[+-]?\\.(?:inf|Inf|INF)|\\.(?:nan|NaN|NAN)");
    /** The sign, then one group for each of {@link #RADIXES}. */
    private static final Pattern INTEGER = Pattern.compile(
            "([+-]?)(?:0[xX](\\p{XDigit}{1,64})|0[oO]?([0-7]{1,64})|0[bB]([01]{1,64})|([1-9]\\d{0,19}))");

    private static final List<Integer> RADIXES = List.of(16, 8, 2, 10);
    private static final Pattern FLOAT = Pattern.compile("[+-]?(?:\\.\\d++|\\d++(?:\\.\\d*+)?)(?:[eE][+-]?\\d++)?");

    private YamlScalars() {}

    static JsonNode read(ScalarEvent scalar, int line) {
        String text = scalar.getValue();
        String tag = scalar.getTag();
        if (tag == null) {
            return scalar.isPlain() ? plain(text, line) : NODES.stringNode(text);
        }
        return switch (tag.startsWith(Tag.PREFIX) ? tag.substring(Tag.PREFIX.length()) : "") {
            case "int" -> tagged(plain(text, line), JsonNode::isIntegralNumber, line);
            case "float" -> tagged(plain(text, line), JsonNode::isNumber, line);
            case "bool" -> tagged(plain(text, line), JsonNode::isBoolean, line);
            case "null" -> tagged(plain(text, line), JsonNode::isNull, line);
            case "binary" -> binary(text, line);
            default -> NODES.stringNode(text);
        };
    }

    /** Empty if the text is not a number, or is too large. A whole number becomes an integer however it was written. */
    static Optional<JsonNode> number(String text) {
        Matcher integer = INTEGER.matcher(text);
        if (integer.matches()) {
            int form = 0;
            while (integer.group(form + 2) == null) {
                form++;
            }
            BigInteger value = new BigInteger(integer.group(1) + integer.group(form + 2), RADIXES.get(form));
            if (value.bitLength() < Long.SIZE) {
                return Optional.of(whole(value.longValue()));
            }
            if (value.signum() > 0 && value.bitLength() == Long.SIZE) {
                return Optional.of(NODES.numberNode(value.doubleValue()));
            }
        }
        double value = FLOAT.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
        if (!Double.isFinite(value)) {
            return Optional.empty();
        }
        boolean whole = value == Math.rint(value) && Math.abs(value) < 0x1p63;
        return Optional.of(whole ? whole((long) value) : NODES.numberNode(value));
    }

    /**
     * Uses the node type that Jackson would for this number, so that a tree is still equal after being stored and read.
     */
    private static JsonNode whole(long value) {
        return value == (int) value ? NODES.numberNode((int) value) : NODES.numberNode(value);
    }

    private static JsonNode plain(String text, int line) {
        if (NULL.contains(text)) {
            return NODES.nullNode();
        }
        if (TRUE.contains(text) || FALSE.contains(text)) {
            return NODES.booleanNode(TRUE.contains(text));
        }
        if ("+-.0123456789".indexOf(text.charAt(0)) < 0 || text.startsWith("._")) {
            return NODES.stringNode(text);
        }
        if (NOT_FINITE.matcher(text).matches()) {
            throw ManifestException.unreadable(line, "a number must be finite; if this is text, put it in quotes");
        }
        return number(text.replace("_", "")).orElseGet(() -> NODES.stringNode(text));
    }

    private static JsonNode tagged(JsonNode value, Predicate<JsonNode> fitsTag, int line) {
        if (!fitsTag.test(value)) {
            throw ManifestException.unreadable(line, "a value is not of the type that its tag names");
        }
        return value;
    }

    private static JsonNode binary(String text, int line) {
        try {
            byte[] bytes = Base64.getDecoder().decode(text.replace("\n", ""));
            return NODES.stringNode(new String(bytes, StandardCharsets.UTF_8));
        } catch (IllegalArgumentException notBase64) {
            throw ManifestException.unreadable(line, "a value tagged !!binary is not base64");
        }
    }
}
