package dev.federation.server.http.access;

import dev.federation.api.text.Excerpt;
import dev.federation.server.ops.settings.StartupException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/**
 * The {@code federation.oidc.*} settings, checked.
 *
 * @param caFile authorities to trust besides the JVM's own
 */
record OidcSettings(List<Issuer> issuers, @Nullable Path caFile) {
    static final String CA_FILE = "federation.oidc.ca-file";

    private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("federation.oidc");
    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9-]{0,31}");
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");

    /** Matches keys without their dots and dashes, which an environment variable's name does not tell apart. */
    private static final Pattern KNOWN_KEY = Pattern.compile("federationoidc(cafile|issuers(\\[\\d+]"
            + "(name|url|audience|jwksurl|subjectclaim|rules(\\[\\d+](role|(claims|namespaces)(\\[\\d+])?))?))?)");

    /**
     * @param url exactly as tokens have it in {@code iss}
     * @param jwksUrl null if it is to be discovered
     */
    record Issuer(
            String name,
            String url,
            String audience,
            @Nullable URI jwksUrl,
            String subjectClaim,
            List<ClaimRule> rules) {}

    record Written(
            @DefaultValue List<WrittenIssuer> issuers,
            @DefaultValue("") String caFile) {}

    record WrittenIssuer(
            @DefaultValue("") String name,
            @DefaultValue("") String url,
            @DefaultValue("") String audience,
            @DefaultValue("") String jwksUrl,
            @DefaultValue("sub") String subjectClaim,
            @DefaultValue List<ClaimRule.Written> rules) {}

    static OidcSettings read(Environment environment) {
        refuseUnknownKeys(environment);
        Written written = Binder.get(environment).bindOrCreate(PREFIX.toString(), Written.class);
        List<Issuer> issuers = new ArrayList<>();
        for (WrittenIssuer each : written.issuers()) {
            String setting = PREFIX + ".issuers[" + issuers.size() + "]";
            Issuer issuer = issuer(setting, each);
            if (issuers.stream()
                    .anyMatch(other ->
                            other.name().equals(issuer.name()) || other.url().equals(issuer.url()))) {
                throw new StartupException(setting + " has the name or the url of an earlier issuer");
            }
            issuers.add(issuer);
        }
        return new OidcSettings(List.copyOf(issuers), written.caFile().isBlank() ? null : Path.of(written.caFile()));
    }

    /** The URL, if signing keys from there can be trusted: it uses TLS, or is on this machine. */
    static Optional<URI> safeUrl(String text) {
        try {
            return Optional.of(new URI(text))
                    .filter(url -> url.getHost() != null && url.getRawUserInfo() == null)
                    .filter(url -> "https".equals(url.getScheme())
                            || ("http".equals(url.getScheme())
                                    && LOOPBACK.matcher(url.getHost()).matches()));
        } catch (URISyntaxException malformed) {
            return Optional.empty();
        }
    }

    /** A misspelt key would silently drop a condition from its rule. Spring's own check skips environment variables. */
    private static void refuseUnknownKeys(Environment environment) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                for (ConfigurationPropertyName name : names) {
                    if (PREFIX.isAncestorOf(name)
                            && !KNOWN_KEY
                                    .matcher(name.toString().replaceAll("[-.]", ""))
                                    .matches()) {
                        throw new StartupException(
                                name + " is not a setting. An issuer has name, url, audience, jwks-url,"
                                        + " subject-claim and rules; a rule has role, namespaces and claims, a list of"
                                        + " claim=value");
                    }
                }
            }
        }
    }

    private static Issuer issuer(String setting, WrittenIssuer written) {
        if (!NAME.matcher(written.name()).matches()) {
            throw new StartupException(setting + ".name must be a short lower-case word such as github, not "
                    + Excerpt.quoted(written.name()));
        }
        URI url = url(setting + ".url", written.url());
        if (url.getRawQuery() != null || url.getRawFragment() != null) {
            throw new StartupException(setting + ".url must have no query and no fragment");
        }
        if (written.audience().isBlank()) {
            throw new StartupException(setting + ".audience is required, or a token made for another service would do");
        }
        if (written.subjectClaim().isBlank()) {
            throw new StartupException(setting + ".subject-claim must not be blank");
        }
        if (written.rules().isEmpty()) {
            throw new StartupException(setting + ".rules must have a rule, or nobody can sign in");
        }
        List<ClaimRule> rules = new ArrayList<>();
        for (ClaimRule.Written rule : written.rules()) {
            rules.add(ClaimRule.read(setting + ".rules[" + rules.size() + "]", rule, url));
        }
        return new Issuer(
                written.name(),
                written.url(),
                written.audience(),
                written.jwksUrl().isBlank() ? null : url(setting + ".jwks-url", written.jwksUrl()),
                written.subjectClaim(),
                List.copyOf(rules));
    }

    private static URI url(String setting, String text) {
        return safeUrl(text)
                .orElseThrow(() -> new StartupException(setting + " must be an https URL; http is for loopback only"));
    }
}
