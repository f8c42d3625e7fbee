package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;
import static dev.federation.server.store.formats.Mapping.mapNullable;

import dev.federation.api.facts.ClaimSpec;
import dev.federation.api.facts.ClaimUse;
import dev.federation.api.facts.HostPort;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.PodTraits;
import dev.federation.server.store.formats.StoredSelector.StoredRequirement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the scheduler knows of a pod. */
record StoredPodTemplate(
        String namespace,
        Map<String, String> labels,
        StoredPodResources resources,
        String nodeName,
        StoredNodeSelector nodeSelector,
        StoredSelector pinned,
        List<StoredToleration> tolerations,
        StoredPeerRules peers,
        List<StoredHostPort> hostPorts,
        List<StoredClaimUse> claims,
        StoredTraits traits) {

    static StoredPodTemplate of(PodTemplate pod) {
        return new StoredPodTemplate(
                pod.namespace(),
                pod.labels(),
                StoredPodResources.of(pod.resources()),
                pod.nodeName(),
                StoredNodeSelector.of(pod.nodeSelector()),
                StoredSelector.of(pod.pinned()),
                map(pod.tolerations(), StoredToleration::of),
                StoredPeerRules.of(pod.peers()),
                map(pod.hostPorts(), StoredHostPort::of),
                map(pod.claims(), StoredClaimUse::of),
                StoredTraits.of(pod.traits()));
    }

    PodTemplate toDomain() {
        return new PodTemplate(
                namespace,
                labels,
                resources.toDomain(),
                nodeName,
                nodeSelector.toDomain(),
                pinned.toDomain(),
                map(tolerations, StoredToleration::toDomain),
                peers.toDomain(),
                map(hostPorts, StoredHostPort::toDomain),
                map(claims, StoredClaimUse::toDomain),
                traits.toDomain());
    }

    record StoredNodeSelector(StoredSelector labels, List<StoredNodeTerm> terms) {

        static StoredNodeSelector of(NodeSelector selector) {
            return new StoredNodeSelector(
                    StoredSelector.of(selector.labels()), map(selector.terms(), StoredNodeTerm::of));
        }

        NodeSelector toDomain() {
            return new NodeSelector(labels.toDomain(), map(terms, StoredNodeTerm::toDomain));
        }
    }

    record StoredNodeTerm(StoredSelector labels, List<StoredRequirement> names) {

        static StoredNodeTerm of(NodeSelector.Term term) {
            return new StoredNodeTerm(StoredSelector.of(term.labels()), map(term.names(), StoredRequirement::of));
        }

        NodeSelector.Term toDomain() {
            return new NodeSelector.Term(labels.toDomain(), map(names, StoredRequirement::toDomain));
        }
    }

    record StoredHostPort(String protocol, String address, int port) {

        static StoredHostPort of(HostPort port) {
            return new StoredHostPort(port.protocol(), port.address(), port.port());
        }

        HostPort toDomain() {
            return new HostPort(protocol, address, port);
        }
    }

    record StoredClaimUse(String name, @Nullable StoredClaimSpec spec, boolean perPod) {

        static StoredClaimUse of(ClaimUse use) {
            return new StoredClaimUse(use.name(), mapNullable(use.spec(), StoredClaimSpec::of), use.perPod());
        }

        ClaimUse toDomain() {
            return new ClaimUse(name, mapNullable(spec, StoredClaimSpec::toDomain), perPod);
        }
    }

    record StoredClaimSpec(
            @Nullable String storageClass,
            long bytes,
            Set<String> accessModes,
            String volumeMode,
            StoredSelector selector,
            String volumeName) {

        static StoredClaimSpec of(ClaimSpec spec) {
            return new StoredClaimSpec(
                    spec.storageClass(),
                    spec.bytes(),
                    new TreeSet<>(spec.accessModes()),
                    spec.volumeMode(),
                    StoredSelector.of(spec.selector()),
                    spec.volumeName());
        }

        ClaimSpec toDomain() {
            return new ClaimSpec(storageClass, bytes, accessModes, volumeMode, selector.toDomain(), volumeName);
        }
    }

    record StoredTraits(
            String runtimeClass,
            String priorityClass,
            boolean hasDeadline,
            boolean hasOwnResources,
            boolean namesNamespaces,
            boolean touchesHost) {

        static StoredTraits of(PodTraits traits) {
            return new StoredTraits(
                    traits.runtimeClass(),
                    traits.priorityClass(),
                    traits.hasDeadline(),
                    traits.hasOwnResources(),
                    traits.namesNamespaces(),
                    traits.touchesHost());
        }

        PodTraits toDomain() {
            return new PodTraits(
                    runtimeClass, priorityClass, hasDeadline, hasOwnResources, namesNamespaces, touchesHost);
        }
    }
}
