package dev.federation.api.facts;

/** The names under which the agent marks what it creates. */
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

    private Marks() {}
}
