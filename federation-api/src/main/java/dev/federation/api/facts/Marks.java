package dev.federation.api.facts;

/** The labels, annotations and other names that the agent puts on the objects that it creates. */
public final class Marks {
    /** Label: the federation's id. */
    public static final String FEDERATION = "federation.dev/federation";
    /** Label: the workload's id. */
    public static final String WORKLOAD = "federation.dev/workload";
    /** Label: the attempt's number. */
    public static final String ATTEMPT = "federation.dev/attempt";
    /** Annotation of a pod: its runnable, as {@link ObjectRef#id()}. */
    public static final String RUNNABLE = "federation.dev/runnable";
    /** Annotation: the digest of the user's document. */
    public static final String DIGEST = "federation.dev/digest";
    /** Annotation of a long-running runnable, and of a bare ReplicaSet's pods: the digest of the pod template alone. */
    public static final String TEMPLATE = "federation.dev/template";

    /** Label of a stand-in: a placeholder pod that holds room for a real pod during a reservation. */
    public static final String STAND_IN = "federation.dev/stand-in";
    /** Annotation of a stand-in: how many stand-ins its runnable has. */
    public static final String STAND_INS = "federation.dev/stand-ins";
    /** Annotation of a stand-in: when it is deleted at the latest, unless its attempt has won the race by then. */
    public static final String RELEASE_BY = "federation.dev/release-by";
    /** Scheduling gate of a Pod that waits to take over the room of its stand-in. */
    public static final String HANDOVER = "federation.dev/handover";

    /** The agent's name in an object's {@code managedFields}. */
    public static final String FIELD_MANAGER = "federation";

    private Marks() {}
}
