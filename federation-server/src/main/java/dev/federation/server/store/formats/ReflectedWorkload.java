package dev.federation.server.store.formats;

import dev.federation.api.label.LabelSelector;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.quota.PodCost;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.util.function.BiFunction;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** The life cycle's records by reflection. Other records that they hold go through their stored records. */
final class ReflectedWorkload {

    private static final JsonMapper MAPPER = mapper();

    private ReflectedWorkload() {}

    static String write(Workload workload, SpecTable specs) {
        return MAPPER.writer().withAttribute(SpecTable.class, specs).writeValueAsString(workload);
    }

    static Workload read(JsonNode workload, SpecTable specs) {
        return MAPPER.readerFor(Workload.class)
                .withAttribute(SpecTable.class, specs)
                .readValue(workload);
    }

    private static JsonMapper mapper() {
        SimpleModule module = new SimpleModule();
        store(module, WorkloadSpec.class, Integer.class, SpecTable::indexOf, SpecTable::get);
        store(
                module,
                NamedObject.class,
                StoredObject.class,
                (specs, object) -> StoredObject.of(object),
                (specs, stored) -> stored.toDomain());
        store(
                module,
                RunnableStatus.class,
                StoredRunnableStatus.class,
                (specs, status) -> StoredRunnableStatus.of(status),
                (specs, stored) -> stored.toDomain());
        store(
                module,
                Report.Refusal.class,
                StoredRefusal.class,
                (specs, refusal) -> StoredRefusal.of(refusal),
                (specs, stored) -> stored.toDomain());
        store(
                module,
                ClusterOverrides.class,
                StoredOverrides.class,
                (specs, overrides) -> StoredOverrides.of(overrides),
                (specs, stored) -> stored.toDomain());
        store(
                module,
                PodCost.class,
                StoredPodCost.class,
                (specs, cost) -> StoredPodCost.of(cost),
                (specs, stored) -> stored.toDomain());
        store(
                module,
                LabelSelector.class,
                StoredSelector.class,
                (specs, selector) -> StoredSelector.of(selector),
                (specs, stored) -> stored.toDomain());
        return StoredJson.MAPPER.rebuild().addModule(module).build();
    }

    private static <D, S> void store(
            SimpleModule module,
            Class<D> domain,
            Class<S> stored,
            BiFunction<SpecTable, D, S> toStored,
            BiFunction<SpecTable, S, D> toDomain) {
        module.addSerializer(domain, new ValueSerializer<D>() {
            @Override
            public void serialize(D value, JsonGenerator json, SerializationContext context) {
                context.writeValue(json, toStored.apply((SpecTable) context.getAttribute(SpecTable.class), value));
            }
        });
        module.addDeserializer(domain, new ValueDeserializer<D>() {
            @Override
            public D deserialize(JsonParser json, DeserializationContext context) {
                return toDomain.apply(
                        (SpecTable) context.getAttribute(SpecTable.class), context.readValue(json, stored));
            }
        });
    }
}
