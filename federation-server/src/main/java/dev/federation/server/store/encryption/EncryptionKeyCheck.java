package dev.federation.server.store.encryption;

import dev.federation.server.ops.settings.ServerSecrets;
import dev.federation.server.ops.settings.StartupException;
import java.util.Objects;
import java.util.stream.Stream;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.stereotype.Component;

/**
 * Stops a server with the wrong key before it migrates the database. A migration would shut out the older servers,
 * which have the right key.
 */
@Component
final class EncryptionKeyCheck implements Callback {
    private final ServerSecrets secrets;

    EncryptionKeyCheck(ServerSecrets secrets) {
        this.secrets = secrets;
    }

    static StartupException wrongKey(ServerSecrets secrets) {
        return new StartupException("federation.encryption-key is not the key that this database was made with"
                + (secrets.previousEncryptionKey() == null ? "" : ", nor is federation.previous-encryption-key"));
    }

    @Override
    public boolean supports(Event event, Context context) {
        return event == Event.BEFORE_MIGRATE;
    }

    @Override
    public boolean canHandleInTransaction(Event event, Context context) {
        return true;
    }

    @Override
    public void handle(Event event, Context context) {
        JdbcClient jdbc = JdbcClient.create(new SingleConnectionDataSource(context.getConnection(), true));
        boolean hasKeys = jdbc.sql("select to_regclass('data_key') is not null")
                .query(Boolean.class)
                .single();
        if (hasKeys
                && jdbc.sql("select purpose, wrapped from data_key")
                        .query((row, number) -> opens(row.getString(1), row.getBytes(2)))
                        .list()
                        .contains(false)) {
            throw wrongKey(secrets);
        }
    }

    @Override
    public String getCallbackName() {
        return "encryption key check";
    }

    private boolean opens(String purpose, byte[] wrapped) {
        return Stream.of(secrets.encryptionKey(), secrets.previousEncryptionKey())
                .filter(Objects::nonNull)
                .anyMatch(key -> AesGcm.open(key, 0, wrapped, purpose).isPresent());
    }
}
