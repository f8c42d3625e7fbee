package dev.federation.agent.kube;

import dev.federation.api.json.Json;
import java.time.Duration;
import java.util.function.Consumer;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.node.ObjectNode;

/** Lists in pages, with one object at a time in memory as a tree. */
final class PagedList {
    private static final int PAGE_SIZE = 250;
    private static final ObjectReader PART =
            Json.MAPPER.readerFor(ObjectNode.class).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private PagedList() {}

    /** Returns the list's resource version. {@code maxThrottleWait} limits the wait after 429s, for each page. */
    static String read(ApiServerHttp api, ListQuery query, Duration maxThrottleWait, Consumer<ObjectNode> objects) {
        String next = "";
        while (true) {
            String path = ApiPaths.of(query) + "&limit=" + PAGE_SIZE + "&continue=" + ApiPaths.encode(next);
            JsonNode metadata =
                    readPage(api.get(path, query.accept(true), KubeApi.CALL_TIMEOUT, maxThrottleWait), objects);
            next = metadata.path("continue").stringValue("");
            if (next.isEmpty()) {
                return metadata.path("resourceVersion").stringValue("");
            }
        }
    }

    private static JsonNode readPage(byte[] page, Consumer<ObjectNode> objects) {
        JsonNode metadata = null;
        try (JsonParser parser = PART.createParser(page)) {
            parser.nextToken();
            for (String field = parser.nextName(); field != null; field = parser.nextName()) {
                JsonToken value = parser.nextToken();
                if (field.equals("items") && value == JsonToken.START_ARRAY) {
                    while (parser.nextToken() == JsonToken.START_OBJECT) {
                        objects.accept(PART.readValue(parser));
                    }
                } else if (field.equals("metadata")) {
                    metadata = PART.readValue(parser);
                } else {
                    parser.skipChildren();
                }
            }
        }
        if (metadata == null) {
            throw new KubeApiException(KubeApiException.NO_ANSWER, "", "the API server's reply is not a list");
        }
        return metadata;
    }
}
