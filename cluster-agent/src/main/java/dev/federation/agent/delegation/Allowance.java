package dev.federation.agent.delegation;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.document.Documents;
import dev.federation.agent.document.StandIns;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies the attempt that won its race, in a way that lets {@link Handover} give its pods the reserved room. */
final class Allowance {
    /** How long a quota gets to stop counting a deleted stand-in. */
    private static final Duration QUOTA_LAG = Duration.ofSeconds(15);

    private final Pass pass;
    private final Delegation delegation;

    Allowance(Pass pass, Delegation delegation) {
        this.pass = pass;
        this.delegation = delegation;
    }

    /**
     * Returns once all is applied, and throws {@link Refused} or {@link NotYet} otherwise.
     *
     * @param onlyIfReserved whether to refuse an attempt that has neither room nor a runnable
     * @param released whether its stand-ins are given up, even if some are still there
     */
    void run(boolean onlyIfReserved, boolean released) {
        List<SeenStandIn> standIns = pass.standIns().stream()
                .filter(standIn -> !released && !standIn.metadata().terminating())
                .toList();
        if (!pass.history().allowed.get()) {
            boolean reserved = !standIns.isEmpty() || (!released && StandIns.count(delegation) == 0);
            if (onlyIfReserved && !reserved && !hasRunnable()) {
                throw Refused.here("NotReserved", "it was allowed when it held no room in this cluster any more");
            }
            pass.history().allowed.set(true);
            expectQuotaToLag();
        }
        try {
            new Application(pass, delegation, prepare(standIns)).run();
        } catch (Refused e) {
            if (!e.refusal().message().contains("exceeded quota")) {
                throw e;
            }
            release(standIns);
            if (now().isBefore(requireNonNull(pass.history().quotaSettlesBy.get()))) {
                throw new NotYet("the quota still counts the stand-ins: " + e.getMessage());
            }
            throw e;
        }
    }

    private boolean hasRunnable() {
        return !pass.history().created.isEmpty()
                || delegation.objects().stream()
                        .anyMatch(item -> RunnableKind.of(item.ref())
                                .flatMap(kind -> pass.site()
                                        .runnable(
                                                kind,
                                                pass.namespace(),
                                                item.ref().name(),
                                                pass.attempt()))
                                .isPresent());
    }

    /**
     * Returns the Pods to create behind a gate, lest they evict a local pod while their stand-in holds their room. A
     * Job's template cannot lose a gate again, and a pod that names its node cannot wait, so their room is freed first.
     */
    private Set<ObjectRef> prepare(List<SeenStandIn> standIns) {
        Set<ObjectRef> gated = new HashSet<>();
        for (Delegation.Item item : delegation.objects()) {
            List<SeenStandIn> own = standIns.stream()
                    .filter(standIn -> standIn.runnable().equals(item.ref().id()))
                    .toList();
            if (own.isEmpty() || pass.history().created.contains(item.digest())) {
                continue;
            }
            RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
            admitted(item, kind).ifPresent(spec -> {
                boolean preempts = spec.path("priority").intValue(0)
                                > own.get(0).priority()
                        && !spec.path("preemptionPolicy").stringValue("").equals("Never");
                if (!spec.path("nodeName").stringValue("").isEmpty() || (preempts && kind != RunnableKind.POD)) {
                    release(own);
                } else if (preempts) {
                    gated.add(item.ref());
                }
            });
        }
        return gated;
    }

    /** The spec of its pod as the API server would store it; empty if the Pod is there already. */
    private Optional<JsonNode> admitted(Delegation.Item item, RunnableKind kind) {
        ObjectNode pod = new Documents(pass.site().federationId(), delegation).podWithoutCompanions(item, kind);
        try {
            return Optional.of(pass.member()
                    .dryRun(ResourceType.POD, pass.namespace(), pod)
                    .path("spec"));
        } catch (MemberException e) {
            if (e.conflict()) {
                return Optional.empty();
            }
            throw Refused.ofCreate("a pod of " + item.ref(), pod, e);
        }
    }

    private void release(List<SeenStandIn> standIns) {
        for (SeenStandIn standIn : standIns) {
            pass.proceed();
            pass.site().delete(ResourceType.POD, standIn.metadata());
            expectQuotaToLag();
        }
    }

    private void expectQuotaToLag() {
        pass.history().quotaSettlesBy.set(now().plus(QUOTA_LAG));
    }

    private Instant now() {
        return pass.site().clock().instant();
    }
}
