package dev.federation.server.feature.checks.kind.external;

import dev.federation.api.json.Field;
import dev.federation.api.rest.CheckType;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckKind;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/** Has no settings and calls nobody. An approver sends the answer over REST. */
@Component
final class ExternalCheckKind implements CheckKind {
    @Override
    public CheckType type() {
        return CheckType.EXTERNAL;
    }

    @Override
    public Check read(String namespace, Field settings) {
        settings.only("type", "required");
        return input -> Flux.never();
    }
}
