package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.object;
import static dev.federation.lab.e2e.differential.Vocabulary.GPU;
import static dev.federation.lab.e2e.differential.Vocabulary.HUGE_PAGES;

import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Requests and limits. Amounts are round, or one unit off, so that they often land on what is left of a node. */
record RandomResources(Dice dice) {
    static final List<String> COMPUTE = List.of("cpu", "memory", "ephemeral-storage");

    private static final List<String> CPU =
            List.of("0", "100m", "250m", "0.25", "500m", "500m", "0.5001", "999m", "1", "1", "1001m", "2", "4");
    private static final List<String> BYTES = List.of(
            "0",
            "128Mi",
            "256Mi",
            "256Mi",
            "512Mi",
            "0.5Gi",
            "1e9",
            "1073741823",
            "1Gi",
            "1073741825",
            "2Gi",
            "3G",
            "4Gi");

    /** The steps of an amount, from zero to the largest. */
    static final int LAST_STEP = 12;

    /** Amounts grow with their step. */
    static String amount(String resource, int step) {
        return (resource.endsWith("cpu") ? CPU : BYTES).get(Math.min(step, LAST_STEP));
    }

    /** Requests reach the given step at most. A few are of kinds that the API server refuses. */
    ObjectNode ofContainer(int largest) {
        ObjectNode requests = object();
        ObjectNode limits = object();
        for (String resource : COMPUTE) {
            if (dice.chance(resource.equals("ephemeral-storage") ? 15 : 75)) {
                add(resource, dice.between(0, largest), requests, limits);
            }
        }
        if (dice.chance(8)) {
            addExact(GPU, dice.oneOf("0", "1", "1", "2"), requests, limits);
        }
        if (dice.chance(6)) {
            addExact(HUGE_PAGES, dice.oneOf("2Mi", "64Mi", "64Mi", "128Mi", "128Mi", "3Mi"), requests, limits);
        }
        return object("requests", requests, "limits", limits);
    }

    ObjectNode ofPod() {
        ObjectNode requests = object();
        ObjectNode limits = object();
        for (String resource : List.of("cpu", "memory")) {
            if (dice.chance(70)) {
                add(resource, dice.between(dice.chance(10) ? 0 : 8, LAST_STEP), requests, limits);
            }
        }
        if (dice.chance(15)) {
            addExact(HUGE_PAGES, dice.oneOf("64Mi", "128Mi"), requests, limits);
        }
        return object("requests", requests, "limits", limits);
    }

    private void add(String resource, int step, ObjectNode requests, ObjectNode limits) {
        boolean requested = dice.chance(80);
        if (requested) {
            requests.put(resource, amount(resource, step));
        }
        if (!requested || dice.chance(50)) {
            limits.put(resource, amount(resource, requested ? step + dice.between(0, 3) : step));
        }
    }

    /** For a resource that cannot be overcommitted. */
    private void addExact(String resource, String amount, ObjectNode requests, ObjectNode limits) {
        if (dice.chance(95)) {
            limits.put(resource, amount);
        }
        if (dice.chance(50)) {
            requests.put(resource, dice.chance(95) ? amount : "0");
        }
    }
}
