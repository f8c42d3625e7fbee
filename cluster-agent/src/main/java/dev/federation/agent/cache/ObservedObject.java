package dev.federation.agent.cache;

/** One of the federation's own objects, cut down to what its status needs. */
public sealed interface ObservedObject permits ObservedPod, ObservedStandIn, ObservedController {
    ObservedMetadata metadata();
}
