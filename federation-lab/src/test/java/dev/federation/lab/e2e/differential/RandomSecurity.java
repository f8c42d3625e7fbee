package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.object;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Valid pods that are mostly {@code restricted}, with a few of the fields that Pod Security reads set otherwise. */
final class RandomSecurity {
    private static final List<String> CAPABILITIES = List.of(("AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD"
                    + " NET_BIND_SERVICE NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT"
                    + " NET_RAW NET_ADMIN SYS_ADMIN SYS_PTRACE ALL CAP_CHOWN chown")
            .split(" "));
    private static final List<String> SYSCTLS = List.of(("kernel.shm_rmid_forced net.ipv4.ip_local_port_range"
                    + " net.ipv4.ip_local_reserved_ports net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range"
                    + " net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes"
                    + " net.ipv4.tcp_keepalive_time net.ipv4.tcp_rmem net.ipv4.tcp_syncookies net.ipv4.tcp_wmem"
                    + " kernel.msgmax net.core.somaxconn net/ipv4/tcp_syncookies net.ipv4.tcp_slow_start_after_idle")
            .split(" "));
    private static final List<ObjectNode> VOLUMES = List.of(
            object(),
            object("emptyDir", object()),
            object("configMap", object("name", "c")),
            object("secret", object("secretName", "s")),
            object("downwardAPI", object()),
            object("projected", object("sources", List.of())),
            object("csi", object("driver", "example.com")),
            object("persistentVolumeClaim", object("claimName", "data")),
            object("hostPath", object("path", "/")),
            object("hostPath", object("path", "/var/log")),
            object("nfs", object("server", "192.0.2.1", "path", "/")),
            object("gitRepo", object("repository", "https://example.com/r")),
            object("flexVolume", object("driver", "example/d")));

    private final Dice dice;
    private int ports;

    RandomSecurity(Dice dice) {
        this.dice = dice;
    }

    /** The API server may find some invalid, such as one that is privileged and forbids escalation. */
    ObjectNode pod() {
        if (dice.chance(8)) {
            return windowsPod();
        }
        boolean hostNetwork = dice.chance(6);
        boolean unmasked = !hostNetwork && dice.chance(8);
        ObjectNode spec = object(
                "hostNetwork", hostNetwork ? Boolean.TRUE : dice.maybe(5, false),
                "hostPID", unmasked ? null : dice.maybe(6, dice.chance(60)),
                "hostIPC", unmasked ? null : dice.maybe(6, dice.chance(60)),
                "hostUsers", unmasked ? Boolean.FALSE : null,
                "securityContext", podContext(),
                "volumes", dice.maybe(40, volumes()),
                "initContainers",
                        dice.maybe(
                                30,
                                List.of(container("init", hostNetwork, unmasked).put("restartPolicy", "Always"))),
                "containers",
                        dice.chance(30)
                                ? List.of(
                                        container("main", hostNetwork, unmasked), container("side", hostNetwork, false))
                                : List.of(container("main", hostNetwork, unmasked)));
        ObjectNode annotations = object(
                "container.apparmor.security.beta.kubernetes.io/main",
                dice.maybe(8, dice.oneOf("unconfined", "runtime/default", "localhost/mine", "")));
        return object("metadata", object("name", "p", "annotations", annotations), "spec", spec);
    }

    private ObjectNode windowsPod() {
        boolean hostProcess = dice.chance(40);
        ObjectNode options = object("windowsOptions", object("hostProcess", hostProcess));
        boolean onPod = dice.chance(50);
        ObjectNode context = object("runAsNonRoot", dice.maybe(80, true));
        ObjectNode container = object("name", "main", "image", "i", "securityContext", onPod ? null : options);
        ObjectNode spec = object(
                "os",
                object("name", "windows"),
                "hostNetwork",
                hostProcess,
                "securityContext",
                onPod ? context.setAll(options) : context,
                "containers",
                List.of(container));
        return object("metadata", object("name", "p"), "spec", spec);
    }

    private ObjectNode podContext() {
        return object(
                "runAsNonRoot", dice.maybe(85, dice.chance(92)),
                "runAsUser", dice.maybe(15, dice.oneOf(List.of(0, 1000))),
                "seccompProfile", dice.maybe(85, profile(6)),
                "appArmorProfile", dice.maybe(8, profile(40)),
                "seLinuxOptions", dice.maybe(10, seLinux()),
                "sysctls",
                        dice.maybe(
                                25,
                                dice.someOf(2, SYSCTLS).stream()
                                        .map(name -> object("name", name, "value", "1"))
                                        .toList()));
    }

    private ObjectNode container(String name, boolean hostNetwork, boolean unmasked) {
        boolean privileged = dice.chance(4);
        ObjectNode context = object(
                "privileged", privileged ? Boolean.TRUE : dice.maybe(10, false),
                "allowPrivilegeEscalation", privileged ? null : dice.maybe(95, dice.chance(4)),
                "capabilities",
                        object(
                                "drop", dice.maybe(96, List.of(dice.chance(94) ? "ALL" : dice.oneOf("all", "NET_RAW"))),
                                "add", dice.maybe(20, dice.someOf(2, CAPABILITIES))),
                "runAsNonRoot", dice.maybe(25, dice.chance(85)),
                "runAsUser", dice.maybe(8, dice.oneOf(List.of(0, 1000))),
                "procMount", unmasked && dice.chance(70) ? "Unmasked" : dice.maybe(5, "Default"),
                "seccompProfile", dice.maybe(25, profile(15)),
                "appArmorProfile", dice.maybe(5, profile(40)),
                "seLinuxOptions", dice.maybe(6, seLinux()));
        int port = 1000 + ports++ % 1000;
        Integer hostPort = hostNetwork ? null : dice.maybe(35, dice.oneOf(List.of(0, port)));
        return object(
                "name",
                name,
                "image",
                "i",
                "securityContext",
                dice.maybe(97, context),
                "ports",
                dice.maybe(35, List.of(object("containerPort", port, "hostPort", hostPort))),
                dice.oneOf("livenessProbe", "readinessProbe", "startupProbe"),
                dice.maybe(10, handler()),
                "lifecycle",
                dice.maybe(8, object(dice.oneOf("postStart", "preStop"), handler())));
    }

    private ObjectNode handler() {
        return object(
                dice.oneOf("httpGet", "tcpSocket"),
                object("port", 80, "host", dice.maybe(60, dice.oneOf("", "127.0.0.1", "::1", "192.0.2.1"))));
    }

    private ObjectNode profile(int percentUnconfined) {
        if (dice.chance(percentUnconfined)) {
            return object("type", "Unconfined");
        }
        return dice.chance(75)
                ? object("type", "RuntimeDefault")
                : object("type", "Localhost", "localhostProfile", "mine");
    }

    private ObjectNode seLinux() {
        String type =
                dice.oneOf("", "container_t", "container_init_t", "container_kvm_t", "container_engine_t", "spc_t");
        return object(
                "type", dice.maybe(80, type),
                "user", dice.maybe(20, dice.oneOf("", "system_u")),
                "role", dice.maybe(20, dice.oneOf("", "system_r")),
                "level", dice.maybe(30, "s0:c1"));
    }

    private List<ObjectNode> volumes() {
        List<ObjectNode> volumes = new ArrayList<>();
        for (ObjectNode source : dice.someOf(2, VOLUMES)) {
            volumes.add(source.deepCopy().put("name", "v" + volumes.size()));
        }
        return volumes;
    }
}
