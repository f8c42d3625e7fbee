package dev.federation.server.store.database;

import dev.federation.server.ops.settings.StartupException;
import java.util.Arrays;
import java.util.Comparator;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationInfoService;
import org.flywaydb.core.api.MigrationVersion;

/**
 * Refuses a database that a newer server has migrated. Flyway ignores migrations that it does not know, and this server
 * would then drop the data that it cannot read.
 */
final class SchemaVersionCheck {
    private SchemaVersionCheck() {}

    static void refuseIfNewer(Flyway flyway) {
        MigrationInfoService migrations = flyway.info();
        MigrationInfo applied = migrations.current();
        if (applied != null) {
            refuseIfNewer(migrations, applied.getVersion());
        }
    }

    /** For a backup whose schema is at this version. */
    static void refuseIfNewer(Flyway flyway, String version) {
        refuseIfNewer(flyway.info(), MigrationVersion.fromVersion(version));
    }

    private static void refuseIfNewer(MigrationInfoService migrations, MigrationVersion applied) {
        MigrationVersion known = Arrays.stream(migrations.all())
                .filter(migration -> migration.getState().isResolved())
                .map(MigrationInfo::getVersion)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        if (applied.compareTo(known) > 0) {
            throw new StartupException("the database is newer than this server: its schema is at version "
                    + applied + ", and this server knows up to " + known
                    + "; run the newer server, or restore a backup from before the upgrade");
        }
    }
}
