package dev.federation.server.http.audit;

import dev.federation.api.rest.AuditEntry;
import dev.federation.api.rest.AuditOutcome;
import dev.federation.api.text.Excerpt;
import dev.federation.server.http.access.RequestIdentity;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * A request that gets an audit entry. It travels in Reactor's context, so that the loop can commit the entry together
 * with the change. The change is the request's first call that the loop does not decline.
 */
public final class AuditedRequest {
    private static final int LONGEST_PATH = 1000;
    private static final int LONGEST_NAME = 253;
    /** A token's id is a UUID. Anything else in that place is likely the secret itself, and must not be recorded. */
    private static final Pattern NOT_A_TOKENS_ID =
            Pattern.compile("(?<=^/api/v1/tokens/)(?!\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}$).+");

    private final ServerWebExchange exchange;
    private final AtomicBoolean done = new AtomicBoolean();
    private volatile boolean inTheLoop;
    private volatile List<String> putPaths = List.of();

    AuditedRequest(ServerWebExchange exchange) {
        this.exchange = exchange;
    }

    /** The audited request in this context, if there is one. From now on, the loop must write its entry. */
    public static Optional<AuditedRequest> claimForLoop(ContextView context) {
        Optional<AuditedRequest> request = context.getOrEmpty(AuditedRequest.class);
        request.ifPresent(taken -> taken.inTheLoop = true);
        return request;
    }

    /** For a request that changes several objects: each also gets the entry that a PUT to its own path would. */
    public static Mono<Void> alsoAsPuts(List<String> paths) {
        return Mono.deferContextual(context -> {
            context.<AuditedRequest>getOrEmpty(AuditedRequest.class).ifPresent(request -> request.putPaths = paths);
            return Mono.empty();
        });
    }

    /**
     * The entries that record the request as done. Only the first call returns any.
     *
     * @param name the object's name, for a path that does not have it
     */
    public List<AuditEntry> done(@Nullable String name) {
        if (!done.compareAndSet(false, true)) {
            return List.of();
        }
        return Stream.concat(
                        entry(AuditOutcome.DONE, null, name).stream(),
                        putPaths.stream()
                                .flatMap(path -> entry("PUT", path, null, AuditOutcome.DONE, null, null).stream()))
                .toList();
    }

    Optional<AuditEntry> notDone(int status) {
        return entry(status < 500 ? AuditOutcome.REFUSED : AuditOutcome.UNKNOWN, status, null);
    }

    /**
     * The entry for a caller that hung up. Empty if the loop has the call, since the loop goes on and writes the entry.
     */
    Optional<AuditEntry> abandoned() {
        return inTheLoop ? Optional.empty() : entry(AuditOutcome.UNKNOWN, null, null);
    }

    private Optional<AuditEntry> entry(AuditOutcome outcome, @Nullable Integer status, @Nullable String chosenName) {
        ServerHttpRequest request = exchange.getRequest();
        // Routes refuse unknown parameters, so only a refused request can have a token in its query by mistake.
        String query = outcome == AuditOutcome.DONE ? request.getURI().getRawQuery() : null;
        String path = NOT_A_TOKENS_ID
                .matcher(request.getPath().pathWithinApplication().value())
                .replaceFirst("(hidden)");
        return entry(request.getMethod().name(), path, query, outcome, status, chosenName);
    }

    /** Empty for an unknown caller, who could otherwise fill the database. */
    private Optional<AuditEntry> entry(
            String method,
            String path,
            @Nullable String query,
            AuditOutcome outcome,
            @Nullable Integer status,
            @Nullable String chosenName) {
        List<String> parts = segments(PathContainer.parsePath(path));
        boolean namespaced = "namespaces".equals(part(parts, 2));
        String name = part(parts, namespaced ? 5 : 3);
        InetSocketAddress peer = exchange.getRequest().getRemoteAddress();
        return RequestIdentity.in(exchange)
                .map(who -> new AuditEntry(
                        Instant.now().truncatedTo(ChronoUnit.MILLIS),
                        who.subject(),
                        who.role() == null ? null : who.role().toString(),
                        peer == null ? null : Excerpt.of(peer.getHostString(), LONGEST_NAME),
                        method,
                        Excerpt.of(path + (query == null ? "" : "?" + query), LONGEST_PATH),
                        namespaced ? part(parts, 3) : null,
                        name == null ? chosenName : name,
                        outcome,
                        status));
    }

    private static List<String> segments(PathContainer path) {
        return path.elements().stream()
                .filter(PathContainer.PathSegment.class::isInstance)
                .map(element -> ((PathContainer.PathSegment) element).valueToMatch())
                .toList();
    }

    /** The index counts the segments of {@code /api/v1/namespaces/NS/TYPE/NAME} or {@code /api/v1/TYPE/NAME}. */
    private static @Nullable String part(List<String> segments, int index) {
        return index < segments.size() ? Excerpt.of(segments.get(index), LONGEST_NAME) : null;
    }
}
