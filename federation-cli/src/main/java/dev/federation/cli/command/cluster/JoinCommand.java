package dev.federation.cli.command.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.IssuedToken;
import dev.federation.api.client.TokenRequest;
import dev.federation.api.net.Loopback;
import dev.federation.api.net.PlainHttp;
import dev.federation.api.text.Excerpt;
import dev.federation.api.text.Names;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.TerminalText;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "join",
        description = "Register a cluster, issue its token, and print the shell lines that install its agent.")
final class JoinCommand extends ServerCommand {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----");
    private static final String ALLOW_PLAIN_HTTP = "server.allowPlainHttp=true";

    @Parameters(paramLabel = "CLUSTER", description = "The cluster's name.")
    String name = "";

    @Mixin
    ClusterOptions options = new ClusterOptions();

    @Option(names = "--url", paramLabel = "URL", description = "The server as the agent reaches it. Default: ours.")
    @Nullable
    String url;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description = "Certificates for the agent to trust; empty for none. Default: FEDERATION_CA_FILE.")
    @Nullable
    String caFile;

    @Option(
            names = "--namespaces",
            split = ",",
            paramLabel = "NAMESPACE",
            description = "The only ones that the agent may write to. They must exist. Default: all.")
    List<String> namespaces = new ArrayList<>();

    @Option(names = "--agent-namespace", paramLabel = "NAMESPACE", description = "Default: federation-system.")
    String agentNamespace = "federation-system";

    @Option(names = "--context", paramLabel = "CONTEXT", description = "The kubeconfig's. Default: the current one.")
    @Nullable
    String context;

    @Option(names = "--chart", paramLabel = "CHART", description = "Default: the archive's, or helm/cluster-agent.")
    @Nullable
    String chart;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Passed on to Helm.")
    List<String> settings = new ArrayList<>();

    @Option(names = "--values", paramLabel = "FILE", description = "Passed on to Helm.")
    List<String> valueFiles = new ArrayList<>();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        if (!namespace().equals("default")) {
            throw usageError("-n has no meaning here; use --agent-namespace or --namespaces");
        }
        requireNamespace(agentNamespace);
        namespaces.forEach(this::requireNamespace);
        URI server = server();
        InstallScript script = new InstallScript(agentNamespace, context, chart(), certificates(), helmFlags(server));

        client.registerCluster(name, options.change(this));
        IssuedToken issued = client.issueToken(new TokenRequest("agent", null, name, null));

        err.println(TerminalText.printable("cluster " + name + " is registered, and token " + issued.id()
                + " is issued. These lines hold it, and install the agent:"));
        script.lines(issued.token()).forEach(out::println);
        if (Loopback.is(server.getHost())) {
            err.println("warning: a pod cannot reach the server at " + server + "; give another address with --url");
        }
        return 0;
    }

    private List<String> helmFlags(URI server) {
        List<String> flags = new ArrayList<>(List.of("--set-literal=server.url=" + server));
        if (PlainHttp.crossesNetwork(server) && settings.stream().noneMatch(text -> text.contains(ALLOW_PLAIN_HTTP))) {
            context().connection.plainHttp().check(server);
            flags.add("--set=" + ALLOW_PLAIN_HTTP);
        }
        if (!namespaces.isEmpty()) {
            flags.add("--set-string=namespaces={" + String.join(",", new LinkedHashSet<>(namespaces)) + "}");
        }
        valueFiles.forEach(file -> flags.add("--values=" + file));
        settings.forEach(setting -> flags.add("--set=" + setting));
        return flags;
    }

    private void requireNamespace(String text) {
        if (Names.dnsLabelProblem(text).isPresent()) {
            throw usageError(Excerpt.quoted(text) + " is not a namespace's name");
        }
    }

    private URI server() {
        String problem = "the agent needs an http or https URL with a host, and no user, query or fragment; see --url";
        try {
            URI server = new URI(requireNonNullElse(url, variable("FEDERATION_URL")));
            if (!List.of("http", "https").contains(String.valueOf(server.getScheme()))
                    || server.getHost() == null
                    || server.getUserInfo() != null
                    || server.getQuery() != null
                    || server.getFragment() != null) {
                throw new IllegalArgumentException(problem);
            }
            return server;
        } catch (URISyntaxException malformed) {
            throw new IllegalArgumentException(problem, malformed);
        }
    }

    /** The launcher script in the release archive sets {@code FEDERATION_HOME}. */
    private String chart() {
        return requireNonNullElse(
                chart,
                Path.of(variable("FEDERATION_HOME"), "helm", "cluster-agent").toString());
    }

    /** Only the certificates, since the file may hold a private key too. */
    private List<String> certificates() {
        String file = requireNonNullElse(caFile, variable("FEDERATION_CA_FILE"));
        if (file.isEmpty()) {
            return List.of();
        }
        try {
            List<String> found = CERTIFICATE
                    .matcher(Files.readString(Path.of(file), StandardCharsets.ISO_8859_1))
                    .results()
                    .map(MatchResult::group)
                    .toList();
            if (found.isEmpty()) {
                throw new IllegalArgumentException(file + " holds no PEM certificate");
            }
            return found;
        } catch (IOException unreadable) {
            throw new IllegalArgumentException("cannot read " + file, unreadable);
        }
    }

    private String variable(String variable) {
        return context().connection.environment().getOrDefault(variable, "").strip();
    }
}
