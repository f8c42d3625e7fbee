package dev.federation.server.scheduling.fleet;

import dev.federation.api.rest.ClusterState;
import dev.federation.server.scheduling.fit.Ledger;

/** A member: its registration, its nodes with the room promised on them, and the object names in use there. */
public final class Cluster {
    private final Ledger ledger = new Ledger();
    private final NamesInUse names = new NamesInUse();
    private Registration registration;
    private ClusterState state = ClusterState.PENDING;
    private long lastPicked;

    public Cluster(Registration registration) {
        this.registration = registration;
    }

    public String name() {
        return registration.name();
    }

    public Registration registration() {
        return registration;
    }

    public void register(Registration changed) {
        registration = changed;
    }

    public ClusterState state() {
        return state;
    }

    public void become(ClusterState next) {
        state = next;
    }

    /** The number of the fleet's last decision that chose this cluster; zero if none has. */
    public long lastPicked() {
        return lastPicked;
    }

    public void picked(long decision) {
        lastPicked = decision;
    }

    public Ledger ledger() {
        return ledger;
    }

    public NamesInUse names() {
        return names;
    }
}
