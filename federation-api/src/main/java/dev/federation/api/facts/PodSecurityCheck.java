package dev.federation.api.facts;

import static dev.federation.api.facts.PodSecurityLevel.BASELINE;
import static dev.federation.api.facts.PodSecurityLevel.RESTRICTED;

/** The checks of the Pod Security Standards of Kubernetes 1.34. The constants are named after Kubernetes' check ids. */
public enum PodSecurityCheck {
    APP_ARMOR_PROFILE(BASELINE, 0, "forbidden AppArmor profile", "it may only be RuntimeDefault or Localhost"),
    CAPABILITIES_BASELINE(BASELINE, 0, "non-default capabilities", "containers may add only the default ones"),
    HOST_NAMESPACES(BASELINE, 0, "host namespaces", "hostNetwork, hostPID and hostIPC must not be true"),
    HOST_PATH_VOLUMES(BASELINE, 0, "hostPath volumes", "no volume may be a hostPath"),
    HOST_PORTS(BASELINE, 0, "hostPort", "no container may use a port of the node"),
    HOST_PROBES_AND_HOST_LIFECYCLE(BASELINE, 34, "probe or lifecycle host", "probes and hooks must not set host"),
    PRIVILEGED(BASELINE, 0, "privileged", "containers must not set securityContext.privileged=true"),
    PROC_MOUNT(BASELINE, 0, "procMount", "securityContext.procMount may only be Default"),
    SE_LINUX_OPTIONS(BASELINE, 0, "seLinuxOptions", "no user or role may be set, and only a container type"),
    SECCOMP_PROFILE_BASELINE(BASELINE, 19, "seccompProfile", "its type may only be RuntimeDefault or Localhost"),
    SYSCTLS(BASELINE, 0, "forbidden sysctls", "only the safe ones may be set"),
    WINDOWS_HOST_PROCESS(BASELINE, 0, "hostProcess", "windowsOptions.hostProcess must not be true"),
    ALLOW_PRIVILEGE_ESCALATION(
            RESTRICTED,
            8,
            "allowPrivilegeEscalation != false",
            "containers must set securityContext.allowPrivilegeEscalation=false"),
    CAPABILITIES_RESTRICTED(
            RESTRICTED,
            22,
            "unrestricted capabilities",
            "containers must set securityContext.capabilities.drop=[ALL], and may add only NET_BIND_SERVICE"),
    RESTRICTED_VOLUMES(
            RESTRICTED,
            0,
            "restricted volume types",
            "only configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret"),
    RUN_AS_NON_ROOT(
            RESTRICTED, 0, "runAsNonRoot != true", "pod or containers must set securityContext.runAsNonRoot=true"),
    RUN_AS_USER(RESTRICTED, 23, "runAsUser=0", "pod and containers must not set runAsUser=0"),
    SECCOMP_PROFILE_RESTRICTED(
            RESTRICTED,
            19,
            "seccompProfile",
            "pod or containers must set securityContext.seccompProfile.type to RuntimeDefault or Localhost");

    private final PodSecurityLevel level;
    private final int sinceMinor;
    private final String reason;
    private final String rule;

    PodSecurityCheck(PodSecurityLevel level, int sinceMinor, String reason, String rule) {
        this.level = level;
        this.sinceMinor = sinceMinor;
        this.reason = reason;
        this.rule = rule;
    }

    /** Whether this level has the check in Kubernetes 1.{@code minor}. */
    public boolean appliesAt(PodSecurityLevel enforced, int minor) {
        return enforced.isAtLeast(level) && minor >= sinceMinor;
    }

    /** Whether this check forbids all that the other does, and is reported in its place. */
    public boolean overrides(PodSecurityCheck other) {
        return switch (this) {
            case CAPABILITIES_RESTRICTED -> other == CAPABILITIES_BASELINE;
            case RESTRICTED_VOLUMES -> other == HOST_PATH_VOLUMES;
            case SECCOMP_PROFILE_RESTRICTED -> other == SECCOMP_PROFILE_BASELINE;
            default -> false;
        };
    }

    /** The words that an API server uses for a violation of this check. */
    public String reason() {
        return reason;
    }

    public String describe() {
        return reason + " (" + rule + ")";
    }
}
