package dev.federation.agent.loop;

import java.time.Duration;
import java.time.Instant;

/** A task that runs on the loop on request. Several requests that are waiting at once cause a single run. */
public final class CoalescedTask {
    private final AgentLoop loop;
    private final Runnable task;
    private boolean posted;
    private Instant alarm = Instant.MAX;

    public CoalescedTask(AgentLoop loop, Runnable task) {
        this.loop = loop;
        this.task = task;
    }

    /** Runs the task after those that are already queued on the loop. */
    public void soon() {
        if (!posted) {
            posted = true;
            loop.post(() -> {
                posted = false;
                task.run();
            });
        }
    }

    /** Runs the task at this time. Only the earliest time is kept, so the task must ask again for any later one. */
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
