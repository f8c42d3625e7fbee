package dev.federation.server.feature.snapshot;

import dev.federation.api.facts.Fact;
import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.json.Json;
import dev.federation.api.json.Unicode;
import dev.federation.api.model.projection.FactSource;
import dev.federation.api.text.Excerpt;
import dev.federation.api.text.Quantities;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.http.problem.ApiProblem;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Reads the output of {@code kubectl get nodes,pods,... -A -o json}, one item at a time. Other kinds are passed over.
 */
final class KubectlDumpReader {
    private static final int MAX_ITEM_VALUES = 200_000;
    private static final String EXPECTED = "the JSON that kubectl get nodes,pods,... -A -o json prints";
    private static final Map<String, FactSource> SOURCES = Arrays.stream(FactSource.values())
            .collect(Collectors.toMap(source -> source.apiVersion() + " " + source.kind(), Function.identity()));

    private final ClusterModel model = new ClusterModel();
    private final long maxSnapshotBytes;
    private int items;

    private KubectlDumpReader(long maxSnapshotBytes) {
        this.maxSnapshotBytes = maxSnapshotBytes;
    }

    static ClusterModel read(byte[] body, long maxSnapshotBytes) {
        KubectlDumpReader dump = new KubectlDumpReader(maxSnapshotBytes);
        try (JsonParser parser = Json.MAPPER
                .reader()
                .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .createParser(body)) {
            // The outputs of several commands may follow each other.
            parser.nextToken();
            do {
                dump.list(parser);
            } while (parser.nextToken() != null);
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            throw ApiProblem.badRequest("the body is not valid JSON" + (at == null ? "" : " at line " + at.getLineNr())
                    + "; send " + EXPECTED);
        }
        dump.requireRoom(List.of());
        return dump.model;
    }

    private void list(JsonParser parser) {
        boolean found = false;
        while (parser.currentToken() != null && parser.nextName() != null) {
            boolean isItems = parser.currentName().equals("items");
            if (parser.nextToken() == JsonToken.START_ARRAY && isItems) {
                found = true;
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    item(next(parser));
                }
            } else {
                parser.skipChildren();
            }
        }
        if (!found) {
            throw ApiProblem.unprocessable("the body has no list of items; send " + EXPECTED);
        }
    }

    /** Counts the item's tokens before it builds a tree, so that an oversized item is refused cheaply. */
    private JsonNode next(JsonParser parser) {
        TokenBuffer tokens = TokenBuffer.forBuffering(parser, parser.objectReadContext());
        int depth = 0;
        int values = 0;
        do {
            JsonToken token = values == 0 ? parser.currentToken() : parser.nextToken();
            tokens.copyCurrentEvent(parser);
            depth += token.isStructStart() ? 1 : 0;
            depth -= token.isStructEnd() ? 1 : 0;
            if ((token.isStructStart() || token.isScalarValue()) && ++values > MAX_ITEM_VALUES) {
                throw ApiProblem.tooLarge("items[" + items + "] holds more than " + MAX_ITEM_VALUES + " values");
            }
        } while (depth > 0);
        return Json.MAPPER.readTree(tokens);
    }

    /** Refuses a malformed amount. A hand-written node would otherwise count as having none of that resource. */
    private static void check(String where, String resource, JsonNode amount) {
        try {
            Quantities.parse(resource, amount.asString(""));
        } catch (IllegalArgumentException e) {
            throw ApiProblem.unprocessable(
                    where + ".status.allocatable, " + Excerpt.quoted(resource) + ": " + e.getMessage());
        }
    }

    private void item(JsonNode object) {
        String where = "items[" + items++ + "]";
        try {
            Unicode.check(Field.of(object));
        } catch (InvalidField invalid) {
            throw ApiProblem.unprocessable(where + ", " + invalid.getMessage());
        }
        String kind = object.path("kind").stringValue("");
        if (kind.isEmpty()
                || object.path("metadata").path("name").stringValue("").isEmpty()) {
            throw ApiProblem.unprocessable(where + " has no kind or no metadata.name; send " + EXPECTED);
        }
        FactSource source = SOURCES.get(object.path("apiVersion").stringValue("v1") + " " + kind);
        if (source == FactSource.NODES) {
            object.path("status")
                    .path("allocatable")
                    .forEachEntry((resource, amount) -> check(where, resource, amount));
        }
        if (source != null) {
            source.project(object, "").ifPresent(fact -> {
                requireRoom(List.of(fact));
                model.put(fact);
            });
        }
    }

    private void requireRoom(List<Fact> coming) {
        model.excess(coming, maxSnapshotBytes).ifPresent(excess -> {
            throw ApiProblem.tooLarge("the snapshot " + excess);
        });
    }
}
