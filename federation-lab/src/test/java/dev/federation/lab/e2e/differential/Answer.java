package dev.federation.lab.e2e.differential;

import java.util.List;

/**
 * What one side says of a pod.
 *
 * @param nodes those that would take it, sorted
 * @param why in that side's own words
 */
record Answer(boolean fits, List<String> nodes, String why) {
    static Answer refused(String why) {
        return new Answer(false, List.of(), why);
    }

    boolean agreesWith(Answer other) {
        return fits == other.fits && nodes.equals(other.nodes);
    }
}
