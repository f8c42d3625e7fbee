package dev.federation.server.feature.checks.kind.keptn;

import dev.federation.api.json.Field;
import dev.federation.api.rest.CheckType;
import dev.federation.api.text.Names;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.runtime.agents.AgentRequestChannel;
import org.springframework.stereotype.Component;

/** Reads the definition of a {@code keptn} check. */
@Component
final class KeptnCheckKind implements CheckKind {
    private final AgentRequestChannel agents;

    KeptnCheckKind(AgentRequestChannel agents) {
        this.agents = agents;
    }

    @Override
    public CheckType type() {
        return CheckType.KEPTN;
    }

    @Override
    public Check read(String namespace, Field settings) {
        settings.only("cluster", "namespace");
        Field other = settings.get("namespace");
        return new KeptnCheck(
                agents,
                settings.get("cluster").checked(Names::dnsSubdomainProblem).text(),
                other.present() ? other.checked(Names::dnsLabelProblem).text() : namespace);
    }
}
