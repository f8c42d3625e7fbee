package dev.federation.server.web;

import dev.federation.api.json.Field;
import dev.federation.api.json.Json;
import dev.federation.server.problem.ApiProblem;
import java.io.ByteArrayOutputStream;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;

/** Reads request bodies whatever their content type, since curl calls anything a form unless told otherwise. */
public final class Bodies {
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;
    private static final int MAX_JSON_BYTES = 256 * KIB;

    private Bodies() {}

    /** The whole body, which may have no bytes, or a 413 that names the limit. */
    public static Mono<byte[]> bytes(ServerWebExchange exchange, int maxBytes) {
        if (exchange.getRequest().getHeaders().getContentLength() > maxBytes) {
            return Mono.error(tooLarge(maxBytes));
        }
        // DataBufferUtils.join would release a buffer twice at its limit, when another request may have it already.
        return exchange.getRequest()
                .getBody()
                .map(Bodies::drain)
                .collect(ByteArrayOutputStream::new, (body, part) -> {
                    if (part.length > maxBytes - body.size()) {
                        throw tooLarge(maxBytes);
                    }
                    body.writeBytes(part);
                })
                .map(ByteArrayOutputStream::toByteArray);
    }

    /** A JSON object of up to 256 KiB. An empty body reads as an empty object. */
    public static Mono<Field> json(ServerWebExchange exchange) {
        return bytes(exchange, MAX_JSON_BYTES).map(Bodies::object);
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
        return Field.of(document);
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
