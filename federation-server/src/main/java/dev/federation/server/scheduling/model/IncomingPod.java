package dev.federation.server.scheduling.model;

import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.PodTemplate;

/** A pod that is looking for a node: what it asks of one, and what it will be to other pods there. */
public record IncomingPod(PodTemplate template, PodShape shape) {
    public static IncomingPod of(PodTemplate template) {
        return new IncomingPod(template, template.shape());
    }
}
