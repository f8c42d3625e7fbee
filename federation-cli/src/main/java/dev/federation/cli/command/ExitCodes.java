package dev.federation.cli.command;

import dev.federation.api.rest.WorkloadView;

/** The exit codes of the process. On a signal, the JVM itself exits with 128 plus the signal's number. */
public final class ExitCodes {
    public static final int FAILURE = 1;
    public static final int USAGE = 2;
    /** The same code as timeout(1). */
    public static final int TIMED_OUT = 124;

    private ExitCodes() {}

    /** A shell sees only the low byte, in which a code such as 256 would read as success. */
    public static int ofFailed(WorkloadView workload) {
        Integer code = workload.exitCode();
        return code != null && code > 0 && code <= 255 ? code : FAILURE;
    }
}
