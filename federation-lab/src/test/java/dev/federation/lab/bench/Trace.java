package dev.federation.lab.bench;

import dev.federation.api.json.Json;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.SimulatedMember;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Nodes and pods of Alibaba's GPU cluster trace. A share of a GPU counts as a whole one. */
record Trace(List<ObjectNode> nodes, List<ObjectNode> pods) {

    static final String NAMESPACE = "trace";

    private static final String MODEL = "example.com/gpu-model";

    static Trace read(Path directory, String podList) throws IOException {
        return new Trace(
                rows(directory.resolve("openb_node_list_all_node.csv"))
                        .map(Trace::node)
                        .toList(),
                rows(directory.resolve("openb_pod_list_" + podList + ".csv"))
                        .map(Trace::pod)
                        .toList());
    }

    Trace everyTenth() {
        return new Trace(everyTenth(nodes), everyTenth(pods));
    }

    /** The nodes in the order of the file, cut into this many runs, so that the clusters differ as real ones do. */
    Map<String, List<ObjectNode>> clusters(int count) {
        Map<String, List<ObjectNode>> clusters = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            clusters.put("member-" + i, nodes.subList(i * nodes.size() / count, (i + 1) * nodes.size() / count));
        }
        return clusters;
    }

    static long gpusOf(JsonNode pod) {
        return pod.at("/spec/containers/0/resources/limits").path(Estate.GPU).asLong(0);
    }

    long gpus() {
        return nodes.stream()
                .mapToLong(
                        node -> node.at("/status/allocatable").path(Estate.GPU).asLong(0))
                .sum();
    }

    private static List<ObjectNode> everyTenth(List<ObjectNode> all) {
        return IntStream.range(0, all.size())
                .filter(i -> i % 10 == 0)
                .mapToObj(all::get)
                .toList();
    }

    private static Stream<String[]> rows(Path file) throws IOException {
        return Files.readAllLines(file).stream().skip(1).map(line -> line.split(",", -1));
    }

    /** From the name, CPU, memory, GPUs and their model. */
    private static ObjectNode node(String[] row) {
        Machine machine =
                Machine.named(row[0]).cpu(row[1] + "m").memory(row[2] + "Mi").label(SimulatedMember.LABEL, "true");
        if (!row[3].equals("0")) {
            machine.resource(Estate.GPU, row[3]).label(MODEL, row[4]);
        }
        return Json.MAPPER.valueToTree(machine.toNode());
    }

    /** From the name, CPU, memory, GPUs, the share of each, and the models that will do. */
    private static ObjectNode pod(String[] row) {
        ObjectNode pod = Documents.pod(NAMESPACE, row[0], "trace", Long.parseLong(row[1]), Long.parseLong(row[2]));
        if (!row[3].equals("0")) {
            Documents.withGpus(pod, Integer.parseInt(row[3]));
        }
        return row[5].isEmpty() ? pod : Documents.requiring(pod, MODEL, "In", row[5].split("\\|"));
    }
}
