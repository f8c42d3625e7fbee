package dev.federation.server.recovery;

import dev.federation.server.control.Changes;
import dev.federation.server.control.ControlPlane;
import dev.federation.server.loop.Participant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/**
 * Tells a database that came out of a backup from one that has only been restarted. A row names the PostgreSQL
 * installation and the table that it was written in, and no dump carries either along.
 */
@Component
@Order(Participant.RECOVERY)
final class Origin implements Participant {
    private static final Logger LOG = LoggerFactory.getLogger(Origin.class);

    private final JdbcTemplate jdbc;
    private boolean restored;
    private volatile boolean doubts;

    Origin(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    /** Whether any workload was in doubt when this was last looked at. */
    boolean leftDoubts() {
        return doubts;
    }

    /** To be called on the loop. */
    void review(ControlPlane plane) {
        doubts = plane.recovery().anyInDoubt();
    }

    @Override
    public void restore(ControlPlane plane) {
        restored = jdbc.queryForList("select 1 from origin where identity = database_identity()")
                .isEmpty();
        if (restored) {
            LOG.warn("The database came out of a backup. Its unfinished workloads wait until they are confirmed");
            plane.recovery().doubtAll();
        }
        review(plane);
    }

    /** With the first commit, which also stores the doubts. */
    @Override
    public void write(Changes changes) {
        if (restored) {
            jdbc.update("delete from origin");
            jdbc.update("insert into origin values (database_identity())");
        }
    }

    @Override
    public void committed(Changes changes) {
        restored = false;
    }
}
