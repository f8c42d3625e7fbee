package dev.federation.server.ops.settings;

import dev.federation.api.net.Loopback;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.postgresql.Driver;
import org.springframework.boot.context.properties.bind.BindResult;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.server.Ssl;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;

/**
 * Fills in the settings that the operator has left out, so that nothing crosses a network unencrypted. A port without
 * TLS listens on loopback, and a database on another machine must speak TLS.
 */
public final class NetworkDefaults implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    /** The name of the SSL bundle that holds the certificate which the server issues to itself. */
    public static final String SELF_ISSUED = "self-issued";

    private static final String LOOPBACK = "127.0.0.1";
    private static final String DRIVER_PROPERTIES = "spring.datasource.hikari.data-source-properties";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("networkDefaults", of(context.getEnvironment())));
    }

    /** Whether the API takes only unencrypted connections from this machine. */
    public static boolean isPlainOnLoopback(Environment environment) {
        String address = environment.getProperty("server.address", "").strip();
        return !hasTls(environment, "server.ssl") && (Loopback.is(address) || Loopback.is("[" + address + "]"));
    }

    static Map<String, Object> of(Environment environment) {
        Map<String, Object> defaults = new HashMap<>();
        boolean issuesItsOwn = isSet(environment, "federation.tls.ca-certificate") && lacksCertificate(environment);
        if (issuesItsOwn) {
            defaults.put("server.ssl.bundle", SELF_ISSUED);
        }
        if (!isSet(environment, "server.address") && !issuesItsOwn && !hasTls(environment, "server.ssl")) {
            defaults.put("server.address", LOOPBACK);
        }
        if (!isSet(environment, "management.server.address")) {
            defaults.put("management.server.address", managementAddress(environment));
        }
        if (databaseNeedsSslMode(environment)) {
            defaults.put(DRIVER_PROPERTIES + ".sslmode", "require");
        }
        return defaults;
    }

    /**
     * Also refuses protocols and ciphers beside the self-issued certificate. Spring takes those only from the SSL
     * bundle, and would ignore them.
     */
    private static boolean lacksCertificate(Environment environment) {
        Ssl ssl = Binder.get(environment).bindOrCreate("server.ssl", Ssl.class);
        boolean lacks =
                ssl.isEnabled() && ssl.getBundle() == null && ssl.getCertificate() == null && ssl.getKeyStore() == null;
        if (lacks && (ssl.getEnabledProtocols() != null || ssl.getCiphers() != null)) {
            throw new StartupException("server.ssl.enabled-protocols and server.ssl.ciphers do not"
                    + " apply to the certificate that" + " the server issues to itself; give it one of your own,"
                    + " and set them in that bundle's options");
        }
        return lacks;
    }

    /** Returns "" to listen on all addresses, and also when management shares the API's port. */
    private static String managementAddress(Environment environment) {
        String port = environment.getProperty("server.port", "");
        if (!port.equals("0") && port.equals(environment.getProperty("management.server.port"))) {
            return "";
        }
        if (isSet(environment, "server.address")) {
            return environment.getRequiredProperty("server.address");
        }
        return hasTls(environment, "management.server.ssl") ? "" : LOOPBACK;
    }

    /** The driver's own default, "prefer", goes on unencrypted if the database has no TLS. */
    private static boolean databaseNeedsSslMode(Environment environment) {
        String url = environment.getProperty("spring.datasource.url", "");
        Properties parsed = url.isBlank() ? null : Driver.parseURL(url, null);
        if (parsed == null) {
            return false;
        }
        Set<String> properties = Binder.get(environment)
                .bind(DRIVER_PROPERTIES, Bindable.mapOf(String.class, String.class))
                .orElseGet(Map::of)
                .keySet();
        return Stream.of("sslmode", "ssl").noneMatch(name -> parsed.containsKey(name) || properties.contains(name))
                && !Stream.of(parsed.getProperty("PGHOST", "").split(",", -1)).allMatch(Loopback::is);
    }

    private static boolean hasTls(Environment environment, String prefix) {
        BindResult<Ssl> ssl = Binder.get(environment).bind(prefix, Ssl.class);
        return ssl.isBound() && ssl.get().isEnabled();
    }

    private static boolean isSet(Environment environment, String setting) {
        return !environment.getProperty(setting, "").isBlank();
    }
}
