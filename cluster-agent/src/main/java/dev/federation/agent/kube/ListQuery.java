package dev.federation.agent.kube;

import java.util.Map;

/**
 * Selects objects of one type, for a list or a watch.
 *
 * @param namespace empty for all namespaces
 * @param labels the labels that an object must have, with these values
 * @param fields likewise, for fields such as an Event's {@code type}
 * @param metadataOnly whether the rest of each object may be left out
 */
public record ListQuery(
        ResourceType type,
        String namespace,
        Map<String, String> labels,
        Map<String, String> fields,
        boolean metadataOnly) {

    public ListQuery(ResourceType type, String namespace, Map<String, String> labels, Map<String, String> fields) {
        this(type, namespace, labels, fields, false);
    }

    public static ListQuery all(ResourceType type) {
        return new ListQuery(type, "", Map.of(), Map.of());
    }

    /** The media types to ask for: for a list, or for the events of a watch. */
    String accept(boolean list) {
        String partial = ";as=PartialObjectMetadata" + (list ? "List" : "") + ";g=meta.k8s.io;v=v1,";
        return metadataOnly ? ApiServerHttp.JSON + partial + ApiServerHttp.JSON : ApiServerHttp.JSON;
    }
}
