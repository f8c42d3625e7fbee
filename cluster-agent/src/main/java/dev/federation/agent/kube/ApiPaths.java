package dev.federation.agent.kube;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The URL paths of the Kubernetes API. */
final class ApiPaths {
    private static final Pattern RESOURCE =
            Pattern.compile("(?<api>/api/[^/]+|/apis/[^/]+/[^/]+)(/namespaces/[^/]+)?(?<plural>/[^/]+)(?<name>/.+)?");

    private ApiPaths() {}

    static String groupVersion(String apiVersion) {
        return (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion;
    }

    static String collection(ResourceType type, String namespace) {
        return groupVersion(type.apiVersion()) + (namespace.isEmpty() ? "" : "/namespaces/" + segment(namespace)) + "/"
                + type.plural();
    }

    static String object(ResourceType type, String namespace, String name) {
        return collection(type, namespace) + "/" + segment(name);
    }

    /** The path ends in a query parameter, so that the caller can add more with {@code &}. */
    static String of(ListQuery query) {
        return collection(query.type(), query.namespace()) + "?labelSelector=" + selector(query.labels())
                + "&fieldSelector=" + selector(query.fields());
    }

    static String of(PodLogQuery query) {
        Instant since = query.since();
        return object(ResourceType.POD, query.namespace(), query.pod()) + "/log?timestamps=true&container="
                + encode(query.container()) + "&previous=" + query.previous() + "&follow=" + query.follow()
                + (since == null
                        ? ""
                        : "&sinceTime="
                                + encode(since.truncatedTo(ChronoUnit.SECONDS).toString()));
    }

    /** A verb and a resource, such as {@code watch /api/v1/pods}, without the namespace, name and subresource. */
    static String kindOfCall(String method, String path) {
        Matcher parts = RESOURCE.matcher(path.split("\\?", 2)[0]);
        if (!parts.matches()) {
            return "get " + path;
        }
        String read = parts.group("name") != null ? "get " : path.contains("&watch=true") ? "watch " : "list ";
        return (method.equals("GET") ? read : "write ") + parts.group("api") + parts.group("plural");
    }

    static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    private static String selector(Map<String, String> values) {
        return encode(values.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .collect(Collectors.joining(",")));
    }

    /**
     * Refuses names such as {@code ..}. They would address another path even when encoded, and no object can have them.
     */
    private static String segment(String name) {
        if (name.isEmpty() || name.equals(".") || name.equals("..") || name.contains("/") || name.contains("%")) {
            throw new KubeApiException(422, "Invalid", "\"" + name + "\" cannot be the name of an object");
        }
        return encode(name);
    }
}
