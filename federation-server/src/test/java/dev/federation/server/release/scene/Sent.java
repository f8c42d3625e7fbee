package dev.federation.server.release.scene;

import dev.federation.server.support.Curl;

/**
 * A submission. For a workload that was rolled back, it is that of the revision to which it went back.
 *
 * @param query with its question mark, or empty
 * @param idempotencyKey null if it had none
 */
public record Sent(String query, String idempotencyKey, String manifest) {
    public Curl.Reply put(Curl api, String path) {
        return (idempotencyKey == null ? api : api.with("Idempotency-Key", idempotencyKey)).put(path + query, manifest);
    }
}
