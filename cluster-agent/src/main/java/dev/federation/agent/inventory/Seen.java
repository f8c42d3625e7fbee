package dev.federation.agent.inventory;

/** One of the federation's own objects, cut down to what its status needs. */
public sealed interface Seen permits SeenPod, SeenStandIn, SeenController {
    Metadata metadata();
}
