package dev.federation.api.model.projection;

import dev.federation.api.facts.HostPort;
import dev.federation.api.json.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the host ports that a pod uses. An ordinary init container exits before the pod runs, so its ports do not
 * count.
 */
final class HostPorts {
    private static final int LAST_PORT = 65_535;

    private HostPorts() {}

    static List<HostPort> read(Field spec) {
        boolean hostNetwork = spec.get("hostNetwork").bool(false);
        Stream<Field> sidecars = spec.get("initContainers").items().stream()
                .filter(container -> container.get("restartPolicy").text("").equals("Always"));
        return Stream.concat(sidecars, spec.get("containers").items().stream())
                .flatMap(container -> container.get("ports").items().stream())
                .map(port -> read(port, hostNetwork))
                .filter(port -> port.port() > 0)
                .toList();
    }

    /** Rejects the ports that an API server would reject. An init container's ports can clash only with each other. */
    static void check(Field spec) {
        boolean hostNetwork = spec.get("hostNetwork").bool(false);
        for (Field container : spec.get("initContainers").items()) {
            checkDistinct(container.get("ports").items(), hostNetwork);
        }
        List<Field> ports = spec.get("containers").items().stream()
                .flatMap(container -> container.get("ports").items().stream())
                .toList();
        checkDistinct(ports, hostNetwork);
        for (Field port : ports) {
            if (hostNetwork && read(port, true).port() != number(port.get("containerPort"))) {
                throw port.get("hostPort").invalid("must equal containerPort on the host's network");
            }
        }
    }

    /** Addresses are compared as they are written. */
    private static void checkDistinct(List<Field> ports, boolean hostNetwork) {
        Set<HostPort> seen = new HashSet<>();
        for (Field field : ports) {
            HostPort port = read(field, hostNetwork);
            if (port.port() > 0
                    && !seen.add(
                            new HostPort(port.protocol(), field.get("hostIP").text(""), port.port()))) {
                throw field.invalid("the pod takes host port " + port.port() + " twice");
            }
        }
    }

    /** On the host's network, a container's port is the host's. */
    private static HostPort read(Field port, boolean hostNetwork) {
        int number = number(port.get("hostPort"));
        String protocol = port.get("protocol").text("");
        String address = port.get("hostIP").text("");
        return new HostPort(
                protocol.isEmpty() ? "TCP" : protocol,
                address.isEmpty() ? HostPort.EVERY_ADDRESS : address,
                number == 0 && hostNetwork ? number(port.get("containerPort")) : number);
    }

    private static int number(Field port) {
        int number = port.integer(0);
        if (number < 0 || number > LAST_PORT) {
            throw port.invalid("must be between 1 and " + LAST_PORT);
        }
        return number;
    }
}
