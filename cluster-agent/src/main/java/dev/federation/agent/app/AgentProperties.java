package dev.federation.agent.app;

import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.AgentSettings;
import dev.federation.agent.StateConfigMap;
import dev.federation.agent.document.StandInSettings;
import dev.federation.agent.reconcile.shared.AgentLimits;
import dev.federation.api.facts.OwnerPolicy;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.net.Certificates;
import dev.federation.api.net.PlainHttp;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings as the operator wrote them. An empty text counts as unset, and an unset list has its default. */
@ConfigurationProperties("federation")
record AgentProperties(
        @DefaultValue("") String url,
        @DefaultValue("") String token,
        @DefaultValue("") String tokenFile,
        @DefaultValue("") String caFile,
        @DefaultValue("false") boolean allowPlainHttp,
        @DefaultValue("") String context,
        @Nullable List<String> allowedNamespaces,
        @Nullable List<String> deniedNamespaces,
        @Nullable List<String> allowedKinds,
        @DefaultValue List<String> extraKinds,
        @DefaultValue("baseline") String podSecurity,
        @DefaultValue Allow allow,
        @DefaultValue("") String standInImage,
        @DefaultValue("") String standInPriorityClass,
        @DefaultValue("") String stateConfigMap) {
    private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9-]+\\*?|\\*");
    private static final Pattern KIND = Pattern.compile("[A-Z][A-Za-z0-9]*(\\.[a-z0-9.-]+)?");
    private static final Pattern KEY = Pattern.compile("[A-Za-z0-9][\\w./-]*\\*?|\\*");
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");
    private static final Pattern CONFIG_MAP = Pattern.compile("([a-z0-9-]{1,63}/)?" + NAME.pattern());
    private static final Pattern IMAGE = Pattern.compile("[A-Za-z0-9][\\w.:/@-]*");
    private static final Pattern TOKEN = Pattern.compile("\\p{Graph}+");

    /** What a bundle may have only with the owner's permission. */
    record Allow(
            @DefaultValue("false") boolean systemPriorityClasses,
            @DefaultValue("false") boolean externalIps,
            @DefaultValue List<String> namespaceLabels,
            @DefaultValue List<String> namespaceAnnotations) {}

    AgentSettings check(ProcessEnvironment environment) {
        URI server = serverUrl();
        if (token.isEmpty() == tokenFile.isEmpty()) {
            throw new AgentSettingException("set either FEDERATION_TOKEN or FEDERATION_TOKEN_FILE");
        }
        readToken();
        return new AgentSettings(
                server,
                this::readToken,
                certificates(),
                // Through a proxy, even plain http to loopback would leave this machine.
                allowPlainHttp || server.getScheme().equals("https") ? environment.proxyFor(server) : null,
                limits(environment.ownNamespace()),
                state(environment.ownNamespace()));
    }

    /** Leaves out the token. */
    @Override
    public String toString() {
        return "AgentProperties[" + url + "]";
    }

    private URI serverUrl() {
        String problem = "FEDERATION_URL must be the server's address, as in https://federation.example.com";
        try {
            URI server = new URI(url.strip());
            if (!("http".equals(server.getScheme()) || "https".equals(server.getScheme()))
                    || server.getHost() == null
                    || server.getPort() > 65_535
                    || server.getUserInfo() != null
                    || server.getQuery() != null
                    || server.getFragment() != null) {
                throw new AgentSettingException(problem);
            }
            (allowPlainHttp ? PlainHttp.ANYWHERE : PlainHttp.LOOPBACK_ONLY).check(server);
            return server;
        } catch (URISyntaxException e) {
            throw new AgentSettingException(problem);
        } catch (IllegalArgumentException plain) {
            throw new AgentSettingException("FEDERATION_URL: " + plain.getMessage());
        }
    }

    private String readToken() {
        String source = tokenFile.isEmpty() ? "FEDERATION_TOKEN" : "FEDERATION_TOKEN_FILE " + tokenFile;
        try {
            String text = (tokenFile.isEmpty() ? token : Files.readString(Path.of(tokenFile))).strip();
            if (!TOKEN.matcher(text).matches()) {
                throw new AgentSettingException(source + " must hold one token and nothing else");
            }
            return text;
        } catch (IOException e) {
            throw new AgentSettingException("cannot read " + source);
        }
    }

    private @Nullable Path certificates() {
        if (caFile.isEmpty()) {
            return null;
        }
        try {
            Certificates.read(Path.of(caFile), "FEDERATION_CA_FILE");
            return Path.of(caFile);
        } catch (IllegalArgumentException unusable) {
            throw new AgentSettingException(String.valueOf(unusable.getMessage()));
        }
    }

    private AgentLimits limits(Optional<String> ownNamespace) {
        AgentLimits defaults = AgentLimits.DEFAULT;
        List<String> allowed = requireNonNullElse(allowedNamespaces, defaults.allowedNamespaces());
        List<String> denied = new ArrayList<>(requireNonNullElse(deniedNamespaces, defaults.deniedNamespaces()));
        Set<String> kinds = new HashSet<>(allowedKinds == null ? defaults.allowedKinds() : allowedKinds);
        String namespaceForm = "a namespace, or a prefix that ends in *";
        String kindForm = "a kind with its group, as in Pod or Deployment.apps";
        require("allowed-namespaces", allowed, NAMESPACE, namespaceForm);
        require("denied-namespaces", denied, NAMESPACE, namespaceForm);
        require("allowed-kinds", kinds, KIND, kindForm);
        require("extra-kinds", extraKinds, KIND, kindForm);
        // A workload beside the agent could mount its token and use its service account.
        ownNamespace.ifPresent(denied::add);
        kinds.addAll(extraKinds);
        return new AgentLimits(allowed, denied, kinds, policy(), standIns());
    }

    private OwnerPolicy policy() {
        PodSecurityLevel level = PodSecurityLevel.named(podSecurity)
                .orElseThrow(() -> new AgentSettingException(
                        "federation.pod-security: \"" + podSecurity + "\" is not privileged, baseline or restricted"));
        String keyForm = "a key, or a prefix that ends in *";
        require("allow.namespace-labels", allow.namespaceLabels(), KEY, keyForm);
        require("allow.namespace-annotations", allow.namespaceAnnotations(), KEY, keyForm);
        return new OwnerPolicy(
                level,
                allow.systemPriorityClasses(),
                allow.externalIps(),
                allow.namespaceLabels(),
                allow.namespaceAnnotations());
    }

    private StateConfigMap state(Optional<String> ownNamespace) {
        String written = stateConfigMap.isEmpty() ? StateConfigMap.DEFAULT.name() : stateConfigMap;
        require("state-config-map", List.of(written), CONFIG_MAP, "a ConfigMap, as in name or namespace/name");
        int slash = written.indexOf('/');
        return new StateConfigMap(
                slash < 0 ? ownNamespace.orElse(StateConfigMap.DEFAULT.namespace()) : written.substring(0, slash),
                written.substring(slash + 1));
    }

    private StandInSettings standIns() {
        String image = standInImage.isEmpty() ? StandInSettings.DEFAULT.image() : standInImage;
        String priorityClass =
                standInPriorityClass.isEmpty() ? StandInSettings.DEFAULT.priorityClass() : standInPriorityClass;
        require("stand-in-image", List.of(image), IMAGE, "the name of an image");
        require("stand-in-priority-class", List.of(priorityClass), NAME, "the name of a PriorityClass");
        return new StandInSettings(image, priorityClass);
    }

    private static void require(String setting, Collection<String> values, Pattern form, String expected) {
        for (String value : values) {
            if (!form.matcher(value).matches()) {
                throw new AgentSettingException("federation." + setting + ": \"" + value + "\" is not " + expected);
            }
        }
    }
}
