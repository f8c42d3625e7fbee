package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * The JSON in the columns {@code workload.state} and {@code workload_manifest.content}. Each text begins with the
 * version of its format. A read throws if the version, a field or an enum value is unknown, and names it.
 */
public final class StoredForm {

    /** Raise it, and add a step to {@code store.migration}, when a release's rows can no longer be read. */
    public static final int VERSION = 1;

    private static final String HEAD = "{\"version\":" + VERSION + ",";
    private static final long CACHED_CHARS = 2 << 20;

    /**
     * By identity. A workload is written several times in its first moments, and its spec, which is most of the text,
     * never changes. Entries expire, since a full cache would keep those that were used often and turn new ones away.
     */
    private static final Cache<WorkloadSpec, String> SPEC_TEXTS = Caffeine.newBuilder()
            .weakKeys()
            .expireAfterWrite(Duration.ofSeconds(2))
            .maximumWeight(CACHED_CHARS)
            .weigher((WorkloadSpec spec, String text) -> text.length())
            .executor(Runnable::run)
            .build();

    /** The workload refers to each spec by its index. */
    record WorkloadRow(int version, StoredWorkload workload, List<StoredSpec> specs) {}

    record RevisionRow(int version, StoredSpec spec) {}

    private StoredForm() {}

    /** A {@link WorkloadRow}, joined as text so that the specs can come from the cache. */
    public static String write(Workload workload) {
        SpecTable specs = new SpecTable(List.of());
        String rest = StoredJson.MAPPER.writeValueAsString(StoredWorkload.of(workload, specs));
        return HEAD + "\"workload\":" + rest + ",\"specs\":[" + String.join(",", map(specs.all(), StoredForm::text))
                + "]}";
    }

    public static Workload read(String text) {
        WorkloadRow row = parse(text, WorkloadRow.class);
        return row.workload().toDomain(new SpecTable(map(row.specs(), StoredSpec::toDomain)));
    }

    /** A {@link RevisionRow}. */
    public static String writeSpec(WorkloadSpec spec) {
        return HEAD + "\"spec\":" + text(spec) + "}";
    }

    public static WorkloadSpec readSpec(String text) {
        return parse(text, RevisionRow.class).spec().toDomain();
    }

    /** Caches the spec's text on the caller's thread, which spares the loop the work. */
    public static void prepare(WorkloadSpec spec) {
        text(spec);
    }

    private static String text(WorkloadSpec spec) {
        return SPEC_TEXTS.get(spec, unused -> StoredJson.MAPPER.writeValueAsString(StoredSpec.of(spec)));
    }

    /** The version is checked first, since another version's fields would be a misleading complaint. */
    private static <T> T parse(String text, Class<T> row) {
        if (!text.startsWith(HEAD)) {
            JsonNode version = StoredJson.MAPPER.readTree(text).path("version");
            if (version.isMissingNode()) {
                throw new IllegalArgumentException("the row has no format version, like those of release 0.1.0");
            }
            if (!version.isInt() || version.intValue() != VERSION) {
                throw new IllegalArgumentException(
                        "the row has format version " + version + ", and this server reads version " + VERSION);
            }
        }
        return StoredJson.MAPPER.readValue(text, row);
    }
}
