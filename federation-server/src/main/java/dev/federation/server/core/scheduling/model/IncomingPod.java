package dev.federation.server.core.scheduling.model;

import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.PodTemplate;

/**
 * A pod that is looking for a node, after admission. The template says what it needs of a node, and the shape is how
 * other pods will see it.
 *
 * @param replica its number among its runnable's pods, which names the PVCs that it gets for itself
 */
public record IncomingPod(PodTemplate template, PodShape shape, int replica) {
    public static IncomingPod of(PodTemplate admitted) {
        return new IncomingPod(admitted, admitted.shape(), 0);
    }

    public IncomingPod numbered(int number) {
        return new IncomingPod(template, shape, number);
    }
}
