package dev.federation.lab.simulation;

import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.MarkedObject;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.restore.RestoreRecovery;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Asks the agents what their members hold, as the server's {@code recovery} package does. It ends with its server. */
final class Surveys {
    private static final int AGAIN_AFTER_MILLIS = 10_000;

    private final Simulation world;
    private final Map<String, Connection> links = new HashMap<>();
    private final Map<String, Long> dueAtMillis = new HashMap<>();

    Surveys(Simulation world) {
        this.world = world;
    }

    void connected(Connection connection) {
        links.put(connection.cluster(), connection);
        dueAtMillis.remove(connection.cluster());
    }

    void askWhoIsDue(ControlPlane plane) {
        RestoreRecovery recovery = plane.recovery();
        for (String cluster : recovery.uncheckedClusters()) {
            if (takeTurn(cluster)) {
                survey(
                        cluster,
                        recovery.surveyToCheck(cluster),
                        (current, objects) ->
                                current.recovery().checkForRestore(cluster, objects, world.database::attemptsOnRecord));
            }
        }
        for (String cluster : recovery.anyOnHold() ? recovery.readyClusters() : List.<String>of()) {
            if (takeTurn(cluster)) {
                survey(
                        cluster,
                        recovery.survey(),
                        (current, objects) -> current.recovery().surveyed(cluster, objects));
            }
        }
    }

    /** As {@code DELETE /clusters/{name}/strays} does. */
    void deleteStrays(ControlPlane plane, String cluster) {
        RestoreRecovery.Holdings before = plane.recovery().holdings(cluster);
        survey(cluster, new AgentRequest.Survey(Map.of()), (current, objects) -> {
            RestoreRecovery.Holdings after = current.recovery().holdings(cluster);
            RestoreRecovery.Held held = current.recovery().held();
            List<MarkedObject> strays = objects.stream()
                    .filter(object -> !before.own(object) && !after.own(object))
                    .filter(object -> !object.isClaim() && !held.mayOwn(object))
                    .sorted(Comparator.comparing(object -> !object.isRunnable()))
                    .toList();
            if (!strays.isEmpty()) {
                links.get(cluster).ask(new AgentRequest.RemoveStrays(strays), (unused, reply) -> {});
            }
        });
    }

    private boolean takeTurn(String cluster) {
        long nowMillis = world.clock.elapsedMillis();
        if (dueAtMillis.getOrDefault(cluster, 0L) > nowMillis) {
            return false;
        }
        dueAtMillis.put(cluster, nowMillis + AGAIN_AFTER_MILLIS);
        return true;
    }

    private void survey(
            String cluster, AgentRequest.Survey request, BiConsumer<ControlPlane, List<MarkedObject>> then) {
        if (links.containsKey(cluster)) {
            links.get(cluster).ask(request, (plane, reply) -> {
                if (reply instanceof AgentReply.Surveyed found) {
                    world.note("server: has a survey of " + cluster);
                    then.accept(plane, found.objects());
                }
            });
        }
    }
}
