package dev.federation.server.core.journal;

import dev.federation.server.core.workload.CheckRule;

/**
 * A check as an admin defined it.
 *
 * @param digest equal for equal types and settings
 * @param settings encrypted, in base64; the loop only carries them to storage
 */
public record CheckDefinition(String namespace, CheckRule rule, String digest, String settings) {
    public record Key(String namespace, String name) {}

    public Key key() {
        return new Key(namespace, rule.name());
    }
}
