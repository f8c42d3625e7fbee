package dev.federation.server.store.formats;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.federation.api.json.Json;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/**
 * A workload as JSON. Its revisions and attempts mostly share one content, which is most of the text. So each content
 * is written once, and after that as its number among those written, counted from 0.
 */
public final class StoredForm {

    private static final long CACHED_CHARS = 2 << 20;

    /**
     * By identity. A workload is written several times in its first moments, and its content never changes. Entries
     * expire, since a full cache would keep those that were used often and turn the new ones away.
     */
    private static final Cache<WorkloadSpec, String> TEXTS = Caffeine.newBuilder()
            .weakKeys()
            .expireAfterWrite(Duration.ofSeconds(2))
            .maximumWeight(CACHED_CHARS)
            .weigher((WorkloadSpec content, String text) -> text.length())
            .executor(Runnable::run)
            .build();

    private static final JsonMapper MAPPER = Json.MAPPER
            .rebuild()
            .addModule(new SimpleModule()
                    .addSerializer(WorkloadSpec.class, new Writing())
                    .addDeserializer(WorkloadSpec.class, new Reading()))
            .build();

    private static final ObjectReader CONTENT =
            Json.MAPPER.readerFor(WorkloadSpec.class).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** The contents that one workload's text has had so far. */
    private record Seen(List<WorkloadSpec> contents) {}

    private StoredForm() {}

    public static String write(Workload workload) {
        return MAPPER.writer()
                .withAttribute(Seen.class, new Seen(new ArrayList<>()))
                .writeValueAsString(workload);
    }

    public static Workload read(String text) {
        return MAPPER.readerFor(Workload.class)
                .withAttribute(Seen.class, new Seen(new ArrayList<>()))
                .readValue(text);
    }

    /** Asking for it ahead of time spares the loop the work. */
    public static String text(WorkloadSpec content) {
        return TEXTS.get(content, Json.MAPPER::writeValueAsString);
    }

    private static final class Writing extends ValueSerializer<WorkloadSpec> {

        @Override
        public void serialize(WorkloadSpec content, JsonGenerator json, SerializationContext context) {
            List<WorkloadSpec> seen = ((Seen) context.getAttribute(Seen.class)).contents();
            int number = seen.indexOf(content);
            if (number < 0) {
                seen.add(content);
                json.writeRawValue(text(content));
            } else {
                json.writeNumber(number);
            }
        }
    }

    private static final class Reading extends ValueDeserializer<WorkloadSpec> {

        @Override
        public WorkloadSpec deserialize(JsonParser json, DeserializationContext context) {
            List<WorkloadSpec> seen = ((Seen) context.getAttribute(Seen.class)).contents();
            if (json.hasToken(JsonToken.VALUE_NUMBER_INT)) {
                return seen.get(json.getIntValue());
            }
            WorkloadSpec content = CONTENT.readValue(json);
            seen.add(content);
            return content;
        }
    }
}
