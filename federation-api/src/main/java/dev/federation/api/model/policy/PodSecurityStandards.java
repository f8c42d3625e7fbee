package dev.federation.api.model.policy;

import dev.federation.api.facts.PodSecurityCheck;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Runs the checks of the Pod Security Standards on one pod, as its user wrote it. A value of the wrong type fails its
 * check, since the operator of a custom resource may convert it.
 */
final class PodSecurityStandards {
    static final List<String> CONTAINER_LISTS = List.of("initContainers", "containers", "ephemeralContainers");

    private static final String APP_ARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/";
    private static final Set<String> CONFINED_PROFILES = Set.of("RuntimeDefault", "Localhost");
    private static final Set<String> DEFAULT_CAPABILITIES = Set.of(
            "AUDIT_WRITE",
            "CHOWN",
            "DAC_OVERRIDE",
            "FOWNER",
            "FSETID",
            "KILL",
            "MKNOD",
            "NET_BIND_SERVICE",
            "SETFCAP",
            "SETGID",
            "SETPCAP",
            "SETUID",
            "SYS_CHROOT");
    private static final Set<String> SE_LINUX_TYPES =
            Set.of("", "container_t", "container_init_t", "container_kvm_t", "container_engine_t");
    private static final Set<String> SAFE_SYSCTLS = Set.of(
            "kernel.shm_rmid_forced",
            "net.ipv4.ip_local_port_range",
            "net.ipv4.ip_local_reserved_ports",
            "net.ipv4.ip_unprivileged_port_start",
            "net.ipv4.ping_group_range",
            "net.ipv4.tcp_fin_timeout",
            "net.ipv4.tcp_keepalive_intvl",
            "net.ipv4.tcp_keepalive_probes",
            "net.ipv4.tcp_keepalive_time",
            "net.ipv4.tcp_rmem",
            "net.ipv4.tcp_syncookies",
            "net.ipv4.tcp_wmem");
    private static final Set<String> RESTRICTED_VOLUME_FIELDS = Set.of(
            "name",
            "configMap",
            "csi",
            "downwardAPI",
            "emptyDir",
            "ephemeral",
            "image",
            "persistentVolumeClaim",
            "projected",
            "secret");
    private static final List<String> HANDLERS =
            List.of("/livenessProbe", "/readinessProbe", "/startupProbe", "/lifecycle/postStart", "/lifecycle/preStop");

    private final JsonNode metadata;
    private final JsonNode spec;
    private final List<JsonNode> containers;

    private PodSecurityStandards(JsonNode metadata, JsonNode spec, List<JsonNode> containers) {
        this.metadata = metadata;
        this.spec = spec;
        this.containers = containers;
    }

    static PodSecurityStandards ofPod(JsonNode metadata, JsonNode spec) {
        return new PodSecurityStandards(
                metadata,
                spec,
                CONTAINER_LISTS.stream()
                        .flatMap(list -> spec.path(list).valueStream())
                        .toList());
    }

    /** For a JSON object within a custom resource, which may have some fields of a pod's spec or of a container. */
    static PodSecurityStandards ofFragment(JsonNode object) {
        return new PodSecurityStandards(object, object, List.of(object));
    }

    boolean fails(PodSecurityCheck check) {
        return switch (check) {
            case APP_ARMOR_PROFILE -> hasUnconfined("appArmorProfile") || hasUnconfinedAnnotation();
            case CAPABILITIES_BASELINE -> addsOtherCapabilitiesThan(DEFAULT_CAPABILITIES);
            case HOST_NAMESPACES ->
                Stream.of("hostNetwork", "hostPID", "hostIPC").anyMatch(field -> isOn(spec.path(field)));
            case HOST_PATH_VOLUMES -> spec.path("volumes").valueStream().anyMatch(one -> one.hasNonNull("hostPath"));
            case HOST_PORTS -> usesHostPort();
            case HOST_PROBES_AND_HOST_LIFECYCLE -> probesAnotherHost();
            case PRIVILEGED -> inAnyContainer("/privileged", PodSecurityStandards::isOn);
            case PROC_MOUNT -> inAnyContainer("/procMount", mount -> isSetOtherThan(mount, Set.of("Default")));
            case SE_LINUX_OPTIONS -> anywhere("/seLinuxOptions", PodSecurityStandards::isCustomSeLinux);
            case SECCOMP_PROFILE_BASELINE -> hasUnconfined("seccompProfile");
            case SYSCTLS ->
                spec.at("/securityContext/sysctls")
                        .valueStream()
                        .anyMatch(sysctl -> !isOneOf(sysctl.path("name"), SAFE_SYSCTLS));
            case WINDOWS_HOST_PROCESS -> anywhere("/windowsOptions/hostProcess", PodSecurityStandards::isOn);
            case ALLOW_PRIVILEGE_ESCALATION ->
                !isWindows() && inAnyContainer("/allowPrivilegeEscalation", allowed -> allowed.booleanValue(true));
            case CAPABILITIES_RESTRICTED ->
                !isWindows() && (keepsCapabilities() || addsOtherCapabilitiesThan(Set.of("NET_BIND_SERVICE")));
            case RESTRICTED_VOLUMES -> hasRestrictedVolume();
            case RUN_AS_NON_ROOT ->
                isUnsetForAContainer("/runAsNonRoot")
                        || anywhere("/runAsNonRoot", nonRoot -> isSet(nonRoot) && !nonRoot.booleanValue(false));
            case RUN_AS_USER -> anywhere("/runAsUser", user -> isSet(user) && user.doubleValue(0) == 0);
            case SECCOMP_PROFILE_RESTRICTED ->
                !isWindows() && (isUnsetForAContainer("/seccompProfile") || hasUnconfined("seccompProfile"));
        };
    }

    private boolean hasUnconfined(String profileField) {
        return anywhere(
                "/" + profileField, profile -> isSet(profile) && !isOneOf(profile.path("type"), CONFINED_PROFILES));
    }

    private boolean hasUnconfinedAnnotation() {
        return metadata.path("annotations")
                .propertyStream()
                .filter(annotation -> annotation.getKey().startsWith(APP_ARMOR_ANNOTATION))
                .map(annotation -> annotation.getValue())
                .anyMatch(profile -> isSetOtherThan(profile, Set.of("", "runtime/default"))
                        && !profile.stringValue("").startsWith("localhost/"));
    }

    private boolean addsOtherCapabilitiesThan(Set<String> allowed) {
        return inAnyContainer(
                "/capabilities/add", added -> added.valueStream().anyMatch(name -> !isOneOf(name, allowed)));
    }

    private boolean keepsCapabilities() {
        return inAnyContainer(
                "/capabilities/drop", dropped -> dropped.valueStream().noneMatch(name -> isOneOf(name, Set.of("ALL"))));
    }

    /** On the node's network, the API server makes each container port a host port. */
    private boolean usesHostPort() {
        boolean hostNetwork = isOn(spec.path("hostNetwork"));
        return containers.stream()
                .flatMap(container -> container.path("ports").valueStream())
                .map(port -> port.path("hostPort"))
                .anyMatch(hostPort -> hostNetwork || (isSet(hostPort) && hostPort.doubleValue(1) != 0));
    }

    private boolean probesAnotherHost() {
        return containers.stream()
                .flatMap(container -> HANDLERS.stream().map(container::at))
                .flatMap(handler -> Stream.of(handler.at("/httpGet/host"), handler.at("/tcpSocket/host")))
                .anyMatch(host -> isSetOtherThan(host, Set.of("")));
    }

    /** A volume that names no source is an {@code emptyDir}. */
    private boolean hasRestrictedVolume() {
        return spec.path("volumes")
                .valueStream()
                .flatMap(JsonNode::propertyStream)
                .anyMatch(field -> isSet(field.getValue()) && !RESTRICTED_VOLUME_FIELDS.contains(field.getKey()));
    }

    private boolean isWindows() {
        return isOneOf(spec.at("/os/name"), Set.of("windows"));
    }

    /** In this method and the next two, the pointer is relative to a {@code securityContext}. */
    private boolean inAnyContainer(String pointer, Predicate<JsonNode> forbidden) {
        return containers.stream()
                .anyMatch(container ->
                        forbidden.test(container.path("securityContext").at(pointer)));
    }

    private boolean anywhere(String pointer, Predicate<JsonNode> forbidden) {
        return forbidden.test(spec.path("securityContext").at(pointer)) || inAnyContainer(pointer, forbidden);
    }

    private boolean isUnsetForAContainer(String pointer) {
        return !isSet(spec.path("securityContext").at(pointer)) && inAnyContainer(pointer, value -> !isSet(value));
    }

    private static boolean isCustomSeLinux(JsonNode options) {
        return isSetOtherThan(options.path("type"), SE_LINUX_TYPES)
                || isSetOtherThan(options.path("user"), Set.of(""))
                || isSetOtherThan(options.path("role"), Set.of(""));
    }

    private static boolean isSet(JsonNode value) {
        return !value.isMissingNode() && !value.isNull();
    }

    private static boolean isOn(JsonNode value) {
        return isSet(value) && value.booleanValue(true);
    }

    private static boolean isOneOf(JsonNode value, Set<String> texts) {
        return value.isString() && texts.contains(value.stringValue());
    }

    private static boolean isSetOtherThan(JsonNode value, Set<String> allowed) {
        return isSet(value) && !isOneOf(value, allowed);
    }
}
