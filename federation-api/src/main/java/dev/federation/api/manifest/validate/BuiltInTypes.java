package dev.federation.api.manifest.validate;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Field;
import dev.federation.api.manifest.parse.FederationGroup;
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.text.Excerpt;
import dev.federation.api.text.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The built-in types of Kubernetes 1.34, in just enough detail to reject an object that no member could create. */
final class BuiltInTypes {
    /** Namespaced kinds by API version. Where a kind has several, the first is the one to recommend. */
    private static final Map<String, List<String>> NAMESPACED = table("""
            v1 Pod ConfigMap Secret Service ServiceAccount PersistentVolumeClaim Endpoints Event LimitRange
            v1 ResourceQuota PodTemplate ReplicationController Binding
            apps/v1 Deployment ReplicaSet StatefulSet DaemonSet ControllerRevision
            batch/v1 Job CronJob
            autoscaling/v2 HorizontalPodAutoscaler
            autoscaling/v1 HorizontalPodAutoscaler
            policy/v1 PodDisruptionBudget
            networking.k8s.io/v1 Ingress NetworkPolicy
            rbac.authorization.k8s.io/v1 Role RoleBinding
            authorization.k8s.io/v1 LocalSubjectAccessReview
            certificates.k8s.io/v1alpha1 PodCertificateRequest
            coordination.k8s.io/v1 Lease
            coordination.k8s.io/v1beta1 LeaseCandidate
            coordination.k8s.io/v1alpha2 LeaseCandidate
            discovery.k8s.io/v1 EndpointSlice
            events.k8s.io/v1 Event
            resource.k8s.io/v1 ResourceClaim ResourceClaimTemplate
            resource.k8s.io/v1beta2 ResourceClaim ResourceClaimTemplate
            resource.k8s.io/v1beta1 ResourceClaim ResourceClaimTemplate
            storage.k8s.io/v1 CSIStorageCapacity
            """);

    /** Cluster-wide kinds by group, in any version. The core group is written {@code v1}. */
    private static final Map<String, List<String>> CLUSTER_WIDE = table("""
            v1 Node PersistentVolume ComponentStatus
            admissionregistration.k8s.io MutatingWebhookConfiguration ValidatingWebhookConfiguration
            admissionregistration.k8s.io MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
            admissionregistration.k8s.io ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
            apiextensions.k8s.io CustomResourceDefinition
            apiregistration.k8s.io APIService
            authentication.k8s.io TokenReview SelfSubjectReview
            authorization.k8s.io SubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview
            certificates.k8s.io CertificateSigningRequest ClusterTrustBundle
            flowcontrol.apiserver.k8s.io FlowSchema PriorityLevelConfiguration
            internal.apiserver.k8s.io StorageVersion
            networking.k8s.io IngressClass IPAddress ServiceCIDR
            node.k8s.io RuntimeClass
            rbac.authorization.k8s.io ClusterRole ClusterRoleBinding
            resource.k8s.io DeviceClass DeviceTaintRule ResourceSlice
            scheduling.k8s.io PriorityClass
            storage.k8s.io StorageClass CSIDriver CSINode VolumeAttachment VolumeAttributesClass
            storagemigration.k8s.io StorageVersionMigration
            """);

    private static final Map<String, List<String>> REMOVED = table("""
            extensions/v1beta1 Deployment ReplicaSet DaemonSet Ingress NetworkPolicy PodSecurityPolicy
            apps/v1beta1 Deployment StatefulSet ControllerRevision
            apps/v1beta2 Deployment ReplicaSet StatefulSet DaemonSet ControllerRevision
            batch/v1beta1 CronJob
            batch/v2alpha1 CronJob
            autoscaling/v2beta1 HorizontalPodAutoscaler
            autoscaling/v2beta2 HorizontalPodAutoscaler
            policy/v1beta1 PodDisruptionBudget PodSecurityPolicy
            networking.k8s.io/v1beta1 Ingress
            rbac.authorization.k8s.io/v1beta1 Role RoleBinding
            rbac.authorization.k8s.io/v1alpha1 Role RoleBinding
            coordination.k8s.io/v1beta1 Lease
            discovery.k8s.io/v1beta1 EndpointSlice
            events.k8s.io/v1beta1 Event
            storage.k8s.io/v1beta1 CSIStorageCapacity
            """);

    private static final Pattern KIND = Pattern.compile("[A-Za-z][A-Za-z0-9-]{0,62}");

    private BuiltInTypes() {}

    /**
     * Accepts a Namespace, a built-in namespaced type, and any custom resource. Whether a custom resource exists is for
     * each member to say.
     */
    static void check(Field object) {
        Field versionField = object.get("apiVersion").checked(ManifestDocument::whitespaceProblem);
        Field kindField = object.get("kind").checked(ManifestDocument::whitespaceProblem);
        String apiVersion = versionField.text();
        String kind = kindField.text();
        int slash = apiVersion.indexOf('/');
        String group = slash < 0 ? "v1" : apiVersion.substring(0, slash);
        if (!KIND.matcher(kind).matches()) {
            throw kindField.invalid(Excerpt.quoted(kind) + " is not the name of a kind");
        }
        if (Names.dnsSubdomainProblem(group).isPresent()
                || Names.dnsLabelProblem(apiVersion.substring(slash + 1)).isPresent()) {
            throw versionField.invalid(Excerpt.quoted(apiVersion) + " is not written like v1 or apps/v1");
        }
        if (lists(NAMESPACED, apiVersion, kind) || (apiVersion.equals("v1") && kind.equals("Namespace"))) {
            return;
        }
        if (lists(CLUSTER_WIDE, group, kind)) {
            throw kindField.invalid(kind + " is cluster-wide, and a bundle may hold only namespaced objects");
        }
        if (lists(REMOVED, apiVersion, kind)) {
            throw versionField.invalid("Kubernetes has removed " + apiVersion + " " + kind + advice(kind));
        }
        if (group.equals(FederationGroup.NAME)) {
            throw kindField.invalid(
                    FederationGroup.setupKindOf(object.node()).isPresent()
                            ? "a " + kind + " of " + apiVersion + " sets the fleet up, and is no part of a workload;"
                                    + " an admin applies it on its own, with fedctl apply or POST /api/v1/setup"
                            : "a workload's only type of this group is " + FederationGroup.API_VERSION
                                    + " Placement; the fleet's set-up has its Cluster, Namespace and Check");
        }
        if (isBuiltIn(group)) {
            throw kindField.invalid("apiVersion " + apiVersion + " has no kind " + kind + advice(kind));
        }
    }

    static boolean isBuiltIn(ObjectRef ref) {
        return lists(NAMESPACED, ref.apiVersion(), ref.kind());
    }

    /** The group of a custom resource always has a dot in it. */
    private static boolean isBuiltIn(String group) {
        return !group.contains(".")
                || CLUSTER_WIDE.containsKey(group)
                || NAMESPACED.keySet().stream().anyMatch(apiVersion -> apiVersion.startsWith(group + "/"));
    }

    private static String advice(String kind) {
        if (kind.equalsIgnoreCase("Placement")) {
            return "; use " + FederationGroup.API_VERSION + " Placement";
        }
        return NAMESPACED.entrySet().stream()
                .flatMap(version -> version.getValue().stream()
                        .filter(kind::equalsIgnoreCase)
                        .map(known -> "; use " + version.getKey() + " " + known))
                .findFirst()
                .orElse("");
    }

    private static boolean lists(Map<String, List<String>> table, String key, String kind) {
        return table.getOrDefault(key, List.of()).contains(kind);
    }

    private static Map<String, List<String>> table(String rows) {
        Map<String, List<String>> table = new LinkedHashMap<>();
        rows.lines()
                .map(row -> List.of(row.split(" ", -1)))
                .forEach(words -> table.computeIfAbsent(words.get(0), key -> new ArrayList<>())
                        .addAll(words.subList(1, words.size())));
        return table;
    }
}
