package dev.federation.server.core.journal;

import dev.federation.server.core.workload.WorkloadKey;

/** A message to an agent about one workload. It is not sent if that workload's change cannot be stored. */
public record WorkloadDelivery(WorkloadKey key, Runnable send) implements Runnable {

    @Override
    public void run() {
        send.run();
    }
}
