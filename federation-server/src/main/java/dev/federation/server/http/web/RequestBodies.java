package dev.federation.server.http.web;

import dev.federation.api.json.Field;
import dev.federation.api.json.Json;
import dev.federation.api.json.Unicode;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.text.Durations;
import dev.federation.server.http.limits.BodyMemory;
import dev.federation.server.http.limits.ParserPool;
import dev.federation.server.http.problem.ApiProblem;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;

/** Reads request bodies whatever their content type, since curl labels every body as a form unless told otherwise. */
public final class RequestBodies {
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;
    private static final int MAX_JSON_BYTES = 256 * KIB;
    private static final int BYTES_PER_VALUE = 80;
    /** Until its commit, a bundle is held as it came, and as documents that may be twice as large. */
    private static final int COPIES_OF_A_BUNDLE = 3;

    private static final Duration ARRIVES_WITHIN = Duration.ofMinutes(2);

    private RequestBodies() {}

    /** The whole body, which may have no bytes, or a 413 or 429 that names the limit. */
    public static Mono<byte[]> bytes(ServerWebExchange exchange, int maxBytes) {
        return read(exchange, maxBytes, 1);
    }

    /** Reads a bundle, and parses it off the event loop. */
    public static <T> Mono<T> bundle(ServerWebExchange exchange, Function<byte[], T> parser) {
        return read(exchange, BundleReader.MAX_BYTES, COPIES_OF_A_BUNDLE)
                .flatMap(body -> ParserPool.parse(body, parser));
    }

    /**
     * Reads JSON of any shape. The tree's memory is borrowed before it is built, since it may be thirty times the text.
     */
    public static Mono<JsonNode> tree(ServerWebExchange exchange, int maxBytes) {
        return bytes(exchange, maxBytes)
                .flatMap(body -> ParserPool.parse(body, text -> {
                    long values = IntStream.range(0, text.length)
                            .filter(i -> text[i] == ',' || text[i] == '{' || text[i] == '[')
                            .count();
                    BodyMemory.loanOf(exchange).raiseTo(2L * text.length + values * BYTES_PER_VALUE);
                    JsonNode tree = Json.MAPPER.readTree(text);
                    Unicode.check(Field.of(tree));
                    return tree;
                }));
    }

    private static Mono<byte[]> read(ServerWebExchange exchange, int maxBytes, int copies) {
        long declared = exchange.getRequest().getHeaders().getContentLength();
        if (declared > maxBytes) {
            return Mono.error(tooLarge(maxBytes));
        }
        // Not DataBufferUtils.join: at its limit it releases a buffer twice, and another request may have that buffer
        // by then.
        return exchange.getRequest()
                .getBody()
                .map(RequestBodies::drain)
                .collect(
                        () -> new Body(BodyMemory.loanOf(exchange), copies, (int) Math.max(0, declared)),
                        (body, part) -> body.add(part, maxBytes))
                .map(Body::whole)
                .timeout(
                        ARRIVES_WITHIN,
                        Mono.error(() -> ApiProblem.of(
                                HttpStatus.REQUEST_TIMEOUT,
                                "the body did not arrive within " + Durations.format(ARRIVES_WITHIN))));
    }

    /** A buffer that borrows memory before it grows. With a Content-Length it never has to grow. */
    private static final class Body {
        private final BodyMemory.Loan loan;
        private final int copies;
        private byte[] bytes;
        private int size;

        Body(BodyMemory.Loan loan, int copies, int declared) {
            this.loan = loan;
            this.copies = copies;
            loan.raiseTo((long) copies * declared);
            bytes = new byte[declared];
        }

        void add(byte[] part, int maxBytes) {
            if (part.length > maxBytes - size) {
                throw tooLarge(maxBytes);
            }
            if (part.length > bytes.length - size) {
                int room = (int) Math.min(maxBytes, (size + part.length) * 3L / 2);
                loan.raiseTo((long) Math.max(2, copies) * room);
                bytes = Arrays.copyOf(bytes, room);
            }
            System.arraycopy(part, 0, bytes, size, part.length);
            size += part.length;
        }

        byte[] whole() {
            return size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
        }
    }

    /** A JSON object of up to 256 KiB. An empty body reads as an empty object. */
    public static Mono<Field> json(ServerWebExchange exchange) {
        return bytes(exchange, MAX_JSON_BYTES).map(RequestBodies::object);
    }

    private static Field object(byte[] body) {
        JsonNode document;
        try {
            document = Json.MAPPER.readTree(body);
        } catch (StreamConstraintsException e) {
            throw ApiProblem.badRequest("the body's JSON is nested too deeply, or has too long a name or number");
        } catch (JacksonException e) {
            // Jackson's message quotes the text, which may hold a secret.
            TokenStreamLocation at = e.getLocation();
            throw ApiProblem.badRequest("the body is not valid JSON"
                    + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr()));
        }
        if (document.isMissingNode()) {
            return Field.of(Json.MAPPER.createObjectNode());
        }
        if (!document.isObject()) {
            throw ApiProblem.badRequest("the body must be a JSON object");
        }
        Field fields = Field.of(document);
        Unicode.check(fields);
        return fields;
    }

    private static byte[] drain(DataBuffer buffer) {
        byte[] bytes = new byte[buffer.readableByteCount()];
        buffer.read(bytes);
        DataBufferUtils.release(buffer);
        return bytes;
    }

    private static ApiProblem tooLarge(int maxBytes) {
        String limit = maxBytes + " bytes";
        if (maxBytes % KIB == 0) {
            limit = maxBytes % MIB == 0 ? maxBytes / MIB + " MiB" : maxBytes / KIB + " KiB";
        }
        return ApiProblem.tooLarge("the body is larger than the limit of " + limit);
    }
}
