package dev.federation.agent.member;

import java.util.Map;

/**
 * Some objects of one type.
 *
 * @param namespace empty for all
 * @param labels that an object must have, with these values
 * @param fields likewise, for top-level fields such as an Event's {@code type}
 */
public record Query(ResourceType type, String namespace, Map<String, String> labels, Map<String, String> fields) {
    public static Query all(ResourceType type) {
        return new Query(type, "", Map.of(), Map.of());
    }
}
