package dev.federation.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** The decision for a Deployment that spreads over zones and nodes, in a simulated cluster of 5,000 nodes. */
final class SpreadReplicas implements Bench.Benchmark {

    @Override
    public void run(Workbench bench) {
        InProcessEngine core = new InProcessEngine(InstantSource.system());
        core.join("sim", Estate.nearlyFull("sim", Decisions.NODES).facts());
        measure(core, 100);
        Map<String, Double> usual = measure(core, 100);
        Map<String, Double> tenfold = measure(core, 1000);
        System.out.println("With 100 replicas, then with 1,000:");
        Figures.printGrowth(usual, tenfold);
    }

    private static Map<String, Double> measure(InProcessEngine core, int replicas) {
        List<InProcessEngine.Cost> costs = Figures.rounds(30, 21, round -> {
            ObjectNode deployment = deployment("web-" + round, replicas);
            InProcessEngine.Cost cost = core.decide(deployment);
            assertThat(cost.placed()).isTrue();
            core.forget(deployment);
            return cost;
        });
        Map<String, Double> figures = new LinkedHashMap<>();
        figures.put("The decision, ms", Figures.median(costs, InProcessEngine.Cost::decision) / 1000);
        figures.put("The whole turn around it, ms", Figures.median(costs, InProcessEngine.Cost::turn) / 1000);
        return figures;
    }

    private static ObjectNode deployment(String name, int replicas) {
        ObjectNode pod = Documents.pod("team-0", name, name, 200, 256);
        pod.withObject("/spec").put("restartPolicy", "Always");
        for (String key : List.of(Estate.ZONE, Estate.HOSTNAME)) {
            pod.withArray("/spec/topologySpreadConstraints")
                    .addObject()
                    .put("topologyKey", key)
                    .put("maxSkew", 1)
                    .put("whenUnsatisfiable", "DoNotSchedule")
                    .withObject("/labelSelector/matchLabels")
                    .put("app", name);
        }
        ObjectNode deployment = Documents.object("apps/v1", "Deployment", name);
        deployment.withObject("/metadata").put("namespace", "team-0");
        deployment
                .withObject("/spec")
                .put("replicas", replicas)
                .withObject("/selector/matchLabels")
                .put("app", name);
        deployment.withObject("/spec/template/metadata").set("labels", pod.at("/metadata/labels"));
        deployment.withObject("/spec/template").set("spec", pod.path("spec"));
        return deployment;
    }
}
