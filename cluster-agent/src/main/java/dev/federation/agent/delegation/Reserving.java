package dev.federation.agent.delegation;

import dev.federation.agent.document.StandInTerms;
import dev.federation.agent.document.StandIns;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.wire.Delegation;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Makes a candidate's stand-ins exist, once it is clear that the member would take the real pods. */
final class Reserving {
    private static final Logger LOG = LoggerFactory.getLogger(Reserving.class);
    private static final ResourceType PRIORITY_CLASS =
            new ResourceType("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses");

    private final Pass pass;
    private final Delegation delegation;
    private final StandIns standIns;
    private final String priorityClass;

    Reserving(Pass pass, Delegation delegation) {
        StandInTerms terms = pass.site().catalog().get().standIns();
        this.pass = pass;
        this.delegation = delegation;
        this.standIns = new StandIns(pass.site().federationId(), delegation, terms);
        this.priorityClass = terms.priorityClass();
    }

    /** Returns once all exist, and throws {@link Refused} or {@link NotYet} otherwise. */
    void run(Instant releaseBy) {
        Set<String> existing = pass.standIns().stream()
                .map(standIn -> standIn.metadata().name())
                .collect(Collectors.toSet());
        // Later a dry run could be refused for the quota that the stand-ins themselves use.
        if (existing.isEmpty()) {
            new Application(pass, delegation, Set.of()).rehearse();
        }
        for (ObjectNode pod : standIns.pods(namespaceUid(), pass.site().clock().instant(), releaseBy)) {
            if (!existing.contains(Metadata.of(pod).name())) {
                create(pod);
            }
        }
    }

    private String namespaceUid() {
        return pass.member()
                .get(ResourceType.NAMESPACE, "", pass.namespace())
                .map(namespace -> Metadata.of(namespace).uid())
                .orElseThrow(() -> {
                    pass.site().namespaces().remove(pass.namespace());
                    return new NotYet("the namespace " + pass.namespace() + " has just been deleted");
                });
    }

    /** One that is created although no answer came is found by the next pass, or released at its deadline. */
    private void create(ObjectNode pod) {
        pass.proceed();
        try {
            pass.member().create(ResourceType.POD, pass.namespace(), pod);
        } catch (MemberException e) {
            if (e.getMessage().contains("no PriorityClass with name")) {
                createPriorityClass();
                throw new NotYet("the PriorityClass " + priorityClass + " has just been created");
            }
            if (e.getMessage().contains("PreemptionPolicy")) {
                throw Refused.here(
                        "Forbidden",
                        "the PriorityClass " + priorityClass + " lacks preemptionPolicy: Never, which stand-ins need");
            }
            // The real pod has passed, so this says nothing about other clusters.
            throw Refused.ofUpdate("a stand-in pod", pod, e);
        }
    }

    /** It ranks with the pods that name no class: they cannot evict a stand-in, and it does not jump their queue. */
    private void createPriorityClass() {
        try {
            int value = pass.member().list(Query.all(PRIORITY_CLASS)).stream()
                    .filter(other -> other.path("globalDefault").booleanValue(false))
                    .mapToInt(other -> other.path("value").intValue(0))
                    .min()
                    .orElse(0);
            pass.proceed();
            pass.member().create(PRIORITY_CLASS, "", standIns.priorityClass(value));
            LOG.info("Created the PriorityClass {} for stand-in pods", priorityClass);
        } catch (MemberException e) {
            if (!e.passing()) {
                throw Refused.here(
                        "Forbidden",
                        "stand-ins need a PriorityClass " + priorityClass + " with preemptionPolicy: Never. There is"
                                + " none, and the agent cannot create it: " + e.getMessage());
            }
        }
    }
}
