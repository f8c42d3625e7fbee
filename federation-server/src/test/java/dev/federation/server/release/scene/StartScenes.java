package dev.federation.server.release.scene;

import static dev.federation.server.release.scene.SceneServer.in;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;

import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.SocketAgent;

/** Work that has not started: it waits for room, races for it, or is refused and taken back. */
record StartScenes(SceneServer scene) {
    private static final String EAST = placement(in("east"));

    void play() {
        scene.submit("pending", pod("pending", 1000));
        scene.submit("given-up", pod("given-up", 1000), placement("giveUpAfter: 1s"));
        scene.awaitPhase("given-up", "Failed");
        scene.run("placed", job("placed", 2, 1), placement(in("east") + ", priority: 3"));
        scene.run("suspended", job("suspended", 1, 1).replace("parallelism:", "suspend: true, parallelism:"), EAST)
                .report(true, Report.Start.HELD, null, State.PENDING);
        race("reserving", Report.Room.SOUGHT, "0/2 nodes are available");
        race("raced", Report.Room.RESERVED, null);
        scene.run("invalid", job("invalid", 1, 1), EAST).refused("Invalid", true);
        scene.run("withdrawing", job("withdrawing", 1, 1), EAST).refused("Forbidden", false);
        scene.run("interrupted", job("interrupted", 1, 1), EAST)
                .refused("Forbidden", false)
                .answer(Report.Ending.INTERRUPTED);
        avoid();
    }

    private void race(String name, Report.Room room, String message) {
        String id = scene.submit(name, pod(name, 1), placement(in("east", "west") + ", candidates: 2"))
                .text("/id");
        SocketAgent east = scene.agent("east");
        ServerMessage.Reserve order = east.next(
                ServerMessage.Reserve.class,
                any -> any.delegation().attempt().workload().toString().equals(id));
        east.report(new Report.Reservation(order.delegation().attempt(), room, message));
    }

    /** After the fifth attempt a cluster is avoided for the longest time, which outlasts a test of the record. */
    private void avoid() {
        scene.submit("avoiding", job("avoiding", 1, 1), EAST);
        for (int attempt = 1; attempt <= 5; attempt++) {
            if (attempt > 1) {
                scene.post("avoiding/reschedule");
            }
            scene.copies(scene.get("avoiding"))
                    .get(0)
                    .refused("Forbidden", false)
                    .answer(Report.Ending.WITHDRAWN);
        }
    }
}
