package dev.federation.server.feature.checks.kind.http;

import dev.federation.api.json.Field;
import dev.federation.api.rest.CheckType;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.feature.checks.outgoing.CheckHttpClient;
import java.util.Set;
import reactor.core.scheduler.Scheduler;

/** Reads the definition of an {@code http} check. */
record HttpCheckKind(CheckHttpClient client, PendingCallbacks callbacks, Scheduler time) implements CheckKind {
    @Override
    public CheckType type() {
        return CheckType.HTTP;
    }

    @Override
    public Check read(String namespace, Field settings) {
        settings.only("url", "secret", "headers");
        return new HttpCheck(
                client.endpoint(settings), settings.get("secret").parsed(WebhookSigner::of), callbacks, time);
    }

    @Override
    public Set<String> secretSettings() {
        return Set.of("secret", "headers");
    }
}
