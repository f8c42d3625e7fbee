package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;

import dev.federation.api.facts.Taint;
import java.util.List;

/** A taint of a cluster, or of the nodes that it can add. */
public record StoredTaint(String key, String value, String effect) {

    /** The column {@code cluster.taints}. */
    public static String write(List<Taint> taints) {
        return StoredJson.MAPPER.writeValueAsString(map(taints, StoredTaint::of));
    }

    public static List<Taint> read(String text) {
        return map(List.of(StoredJson.MAPPER.readValue(text, StoredTaint[].class)), StoredTaint::toDomain);
    }

    static StoredTaint of(Taint taint) {
        return new StoredTaint(taint.key(), taint.value(), taint.effect());
    }

    Taint toDomain() {
        return new Taint(key, value, effect);
    }
}
