package dev.federation.agent.loop;

import java.time.Duration;
import java.time.Instant;

/** Runs one task on the loop when it is asked for. Requests that are waiting together cost one run. */
public final class CoalescedTask {
    private final AgentLoop loop;
    private final Runnable task;
    private boolean posted;
    private Instant alarm = Instant.MAX;

    public CoalescedTask(AgentLoop loop, Runnable task) {
        this.loop = loop;
        this.task = task;
    }

    /** Behind the tasks that are ready. */
    public void soon() {
        if (!posted) {
            posted = true;
            loop.post(() -> {
                posted = false;
                task.run();
            });
        }
    }

    /** Only the earliest time is kept, so the task must ask again for any later one. */
    public void at(Instant time) {
        if (time.isBefore(alarm)) {
            alarm = time;
            loop.postAfter(Duration.between(loop.now(), time), () -> {
                if (alarm.equals(time)) {
                    alarm = Instant.MAX;
                    soon();
                }
            });
        }
    }
}
