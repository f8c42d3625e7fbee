package dev.federation.server.lifecycle;

import dev.federation.server.scheduling.fleet.NamedObject;
import java.time.Instant;

/** What a bundle does to the workload that already has its name. */
final class Resubmission {
    private Resubmission() {}

    static Transition of(Workload workload, Event.Submitted submitted, Instant now) {
        if (workload.deleting()) {
            throw new Declined(
                    Declined.Why.CONFLICT,
                    "Workload " + workload.key() + " is being deleted; send it again once it is gone");
        }
        Content content = submitted.content();
        boolean rerun = submitted.rerun() && workload.outcome() != null;
        if (!rerun && content.digest().equals(workload.revision().content().digest())) {
            return Transition.to(workload);
        }
        Workload revised = workload.revised(content, now);
        Attempt attempt = workload.attempt();
        if (attempt != null && attempt.goal() == Order.Goal.NONE) {
            revised = revised.withoutAttempt();
        } else if (attempt != null && attempt.stands()) {
            requireReplacedToHaveFinished(attempt, content, rerun);
            if (rerun || nothingCarriesOver(attempt, content)) {
                revised = revised.with(attempt.to(Order.Goal.REMOVE));
            }
        }
        return Transition.to(
                revised, now, "Submitted", "Revision " + revised.revision().number());
    }

    private static void requireReplacedToHaveFinished(Attempt attempt, Content content, boolean rerun) {
        for (NamedObject old : attempt.content().runOnce()) {
            boolean replaced = rerun
                    || content.find(old.ref())
                            .filter(next -> !next.digest().equals(old.digest()))
                            .isPresent();
            if (replaced && !attempt.sighting().hasFinished(old)) {
                throw new Declined(
                        Declined.Why.CONFLICT,
                        old.ref() + " has not finished in cluster " + attempt.cluster()
                                + ", so it cannot be replaced; wait for it, or delete the workload");
            }
        }
    }

    /** Then the new revision is free to go to any cluster, once the finished run is removed. A claim ties it down. */
    private static boolean nothingCarriesOver(Attempt attempt, Content content) {
        return attempt.content().finishes()
                && attempt.content().runOnce().stream()
                        .allMatch(old -> attempt.sighting().hasFinished(old)
                                && !content.objects().contains(old))
                && attempt.content().objects().stream()
                        .noneMatch(old -> old.ref().kind().equals("PersistentVolumeClaim")
                                && content.find(old.ref()).isPresent());
    }
}
