package dev.federation.server.store.database;

import com.zaxxer.hikari.HikariDataSource;
import dev.federation.server.ops.settings.DataDirectory;
import dev.federation.server.ops.settings.NoDatasourceUrl;
import dev.federation.server.ops.settings.StartupException;
import java.sql.DriverManager;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.flyway.autoconfigure.FlywayMigrationStrategy;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Sets up the embedded or external database. Either depends on the secrets, so that a wrong secret stops the start
 * before anything is written.
 */
@Configuration(proxyBeanMethods = false)
class DatabaseConfiguration {
    /** The pool depends on this bean, and so closes before it. */
    @Bean
    @Conditional(NoDatasourceUrl.class)
    @DependsOn("secrets")
    EmbeddedPostgres embeddedPostgres(DataDirectory directory) {
        return EmbeddedPostgres.start(directory);
    }

    /** Runs before any bean is made, since the pool's own complaint would quote the URL and any password in it. */
    @Bean
    static BeanFactoryPostProcessor datasourceUrlCheck(Environment environment) {
        return beans -> {
            String url = environment.getProperty("spring.datasource.url");
            if (url != null && !isWellFormed(url)) {
                throw new StartupException("spring.datasource.url must look like jdbc:postgresql://host:5432/database");
            }
        };
    }

    /** Runs once the pool has its settings. */
    @Bean
    static BeanPostProcessor managedPool(ObjectProvider<DatabaseConnections> connections) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof HikariDataSource pool) {
                    connections.getObject().manage(pool);
                }
                return bean;
            }
        };
    }

    @Bean
    @DependsOn("secrets")
    FlywayMigrationStrategy migration(DataSource pool) {
        return flyway -> {
            try {
                pool.getConnection().close();
                SchemaVersionCheck.refuseIfNewer(flyway);
                flyway.migrate();
            } catch (SQLException e) {
                throw new StartupException("cannot connect to the database of spring.datasource.url: " + reason(e), e);
            } catch (FlywayException e) {
                throw new StartupException("cannot migrate the database: " + e.getMessage(), e);
            }
        };
    }

    @Bean
    FederationId federationId(JdbcClient jdbc) {
        return new FederationId(jdbc.sql("select id::text from federation_identity")
                .query(String.class)
                .single());
    }

    /** The driver accepts {@code user:password@host}, but takes all of it for the host's name. */
    private static boolean isWellFormed(String url) {
        try {
            DriverManager.getDriver(url);
            return url.matches("jdbc:postgresql:[^@?]*(\\?.*)?");
        } catch (SQLException noDriverAccepts) {
            return false;
        }
    }

    private static String reason(SQLException failure) {
        return failure.getMessage() + (failure.getCause() == null ? "" : " (" + failure.getCause() + ")");
    }
}
