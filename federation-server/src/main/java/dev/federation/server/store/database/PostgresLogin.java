package dev.federation.server.store.database;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

/** How to connect to an embedded PostgreSQL. */
record PostgresLogin(int port, String password) {
    static final String USER = "federation";
    static final String DATABASE = "postgres";

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + DATABASE;
    }

    Connection connect() throws SQLException {
        // The detail of an error quotes the row, which may hold a user's data.
        return DriverManager.getConnection(url() + "?logServerErrorDetail=false", USER, password);
    }

    /** For PostgreSQL's own tools. */
    Map<String, String> variables() {
        return Map.of("PGHOST", "127.0.0.1", "PGPORT", Integer.toString(port), "PGUSER", USER, "PGPASSWORD", password);
    }

    /** Leaves out the password. */
    @Override
    public String toString() {
        return url();
    }
}
