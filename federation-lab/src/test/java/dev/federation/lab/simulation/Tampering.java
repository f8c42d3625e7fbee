package dev.federation.lab.simulation;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodFact;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The kinds of {@link Sabotage} that change messages on their way. */
final class Tampering {
    private Tampering() {}

    static Optional<ServerMessage> toAgent(Simulation world, ServerMessage message) {
        if (world.sabotage == Sabotage.DROP_REMOVALS && message instanceof ServerMessage.Remove) {
            return Optional.empty();
        }
        if (world.sabotage == Sabotage.FORGE_REMOVAL && message instanceof ServerMessage.Run run) {
            Delegation order = run.delegation();
            if (!order.created().isEmpty()) {
                List<ObjectRef> objects =
                        order.objects().stream().map(Delegation.Item::ref).toList();
                return Optional.of(new ServerMessage.Remove(
                        order.attempt(), order.namespace(), objects, ServerMessage.Remove.Cause.DELETED));
            }
        }
        if (world.sabotage == Sabotage.DROP_UNKNOWN_FIELDS && message instanceof ServerMessage.Run run) {
            run.delegation().objects().forEach(item -> item.document().remove(Bundles.UNKNOWN_FIELD));
        }
        if (world.sabotage == Sabotage.FORGE_DELETION_BY_USER && message instanceof ServerMessage.Remove remove) {
            return Optional.of(new ServerMessage.Remove(
                    remove.attempt(), remove.namespace(), remove.objects(), ServerMessage.Remove.Cause.DELETED));
        }
        if (world.sabotage == Sabotage.HIDE_SUCCESSOR && message instanceof ServerMessage.Run run) {
            return Optional.of(new ServerMessage.Run(withoutSuccessor(run.delegation())));
        }
        return Optional.of(message);
    }

    /** With no service to wait for, what is dropped goes at once. */
    private static Delegation withoutSuccessor(Delegation order) {
        List<Delegation.Item> objects = order.objects().stream()
                .filter(item -> order.dropped().isEmpty()
                        || !RealObject.SERVICE_KINDS.contains(item.ref().kind()))
                .toList();
        return new Delegation(
                order.attempt(),
                order.revision(),
                order.namespace(),
                objects,
                order.created(),
                order.dropped(),
                order.sequence());
    }

    static AgentMessage toServer(Simulation world, AgentMessage message) {
        if (world.sabotage == Sabotage.HIDE_RESTORE && message instanceof AgentMessage.Hello hello) {
            return hello.knowing(Map.of(SimulatedServer.SETTINGS.federationId(), world.database.lastCommit()));
        }
        if (world.sabotage == Sabotage.NONE || !(message instanceof AgentMessage.Delta delta)) {
            return message;
        }
        return new AgentMessage.Delta(
                delta.sequence(),
                delta.changed().stream()
                        .map(fact -> changed(world.sabotage, fact))
                        .filter(Objects::nonNull)
                        .toList(),
                delta.removed(),
                delta.reports().stream()
                        .map(report -> changed(world.sabotage, report))
                        .toList());
    }

    private static Fact changed(Sabotage sabotage, Fact fact) {
        return sabotage == Sabotage.HIDE_BINDINGS && fact instanceof PodFact ? null : fact;
    }

    private static Report changed(Sabotage sabotage, Report report) {
        if (sabotage == Sabotage.FORGE_PROOF_OF_WITHDRAWAL
                && report instanceof Report.Ended ended
                && ended.ending() != Report.Ending.REMOVED) {
            return new Report.Ended(ended.attempt(), Report.Ending.WITHDRAWN);
        }
        if (report instanceof Report.Progress progress) {
            return new Report.Progress(
                    progress.attempt(),
                    progress.revision(),
                    progress.applied(),
                    progress.start(),
                    progress.refusal(),
                    progress.runnables().stream()
                            .map(status -> changed(sabotage, status))
                            .toList(),
                    progress.droppedRemain(),
                    progress.sequence());
        }
        return report;
    }

    private static RunnableStatus changed(Sabotage sabotage, RunnableStatus status) {
        boolean runs = status.state() == RunnableStatus.State.RUNNING;
        boolean service = RealObject.SERVICE_KINDS.contains(status.ref().kind());
        boolean vanishes = sabotage == Sabotage.FORGE_VANISHING && runs && !service;
        RunnableStatus.State state = vanishes ? RunnableStatus.State.FAILED : status.state();
        if (sabotage == Sabotage.FORGE_SUCCESS && state == RunnableStatus.State.FAILED) {
            state = RunnableStatus.State.SUCCEEDED;
        } else if (sabotage == Sabotage.FORGE_AVAILABILITY && service) {
            state = RunnableStatus.State.AVAILABLE;
        }
        return new RunnableStatus(
                status.ref(),
                status.digest(),
                state,
                sabotage == Sabotage.HIDE_HOLDS ? 0 : status.wantedPods(),
                status.readyPods(),
                vanishes ? "Vanished" : status.reason(),
                status.message(),
                status.exitCode(),
                status.pods());
    }
}
