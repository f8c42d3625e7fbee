package dev.federation.server.core.workload;

import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Runs a failed Pod or Job again while the rest of its bundle stays as it is. A run is known by its digest, so the new
 * run gets the revision's number as a suffix, and keeps that suffix for as long as its document is the same.
 */
final class Reruns {
    private static final String SUFFIX = "-rerun-";

    private Reruns() {}

    /** Whether something of the workload runs on, which a rerun must not disturb. */
    static boolean staysInPlace(Workload workload) {
        return workload.present().anyMatch(attempt -> attempt.goal() == Order.Goal.RUN && !attempt.isOver());
    }

    /**
     * The content, with each Pod and Job under the digest of its latest run, or of a new one if it failed and is to
     * rerun.
     */
    static WorkloadSpec identify(Workload workload, WorkloadSpec content, boolean rerunFailed) {
        Map<String, String> latest = new HashMap<>();
        Stream.of(
                        Stream.of(workload.revision().content()),
                        workload.kept().stream().map(Revision::content),
                        workload.attempts().stream().map(Attempt::content))
                .flatMap(Function.identity())
                .flatMap(known -> known.runOnce().stream())
                .forEach(run -> latest.putIfAbsent(ofDocument(run.digest()), run.digest()));
        if (rerunFailed) {
            Stream.concat(
                            workload.revision().inherited().finished().stream(),
                            workload.attempts().stream().flatMap(attempt -> attempt.sighting().runnables().stream()))
                    .filter(status -> ObservedStatus.isFinal(status) && status.state() == RunnableStatus.State.FAILED)
                    .map(status -> ofDocument(status.digest()))
                    .forEach(document -> latest.put(
                            document, document + SUFFIX + (workload.revision().number() + 1)));
        }
        List<NamedObject> objects = content.objects().stream()
                .map(object -> object.withDigest(latest.getOrDefault(object.digest(), object.digest())))
                .toList();
        return objects.equals(content.objects()) ? content : content.with(objects);
    }

    /**
     * The runs that the attempt's cluster is spared under this content: those that it inherited, and those that
     * succeeded there and are rerun only because they failed in another cluster.
     */
    static List<RunnableStatus> spared(Attempt attempt, WorkloadSpec content) {
        List<RunnableStatus> spared =
                new ArrayList<>(attempt.order().revision().inherited().finished());
        for (RunnableStatus run : attempt.sighting().runnables()) {
            content.find(run.ref())
                    .map(NamedObject::digest)
                    .filter(digest -> run.state() == RunnableStatus.State.SUCCEEDED
                            && !digest.equals(run.digest())
                            && ofDocument(digest).equals(ofDocument(run.digest())))
                    .ifPresent(digest -> spared.add(new RunnableStatus(
                            run.ref(),
                            digest,
                            run.state(),
                            0,
                            0,
                            run.reason(),
                            run.message(),
                            run.exitCode(),
                            run.pods())));
        }
        return spared;
    }

    private static String ofDocument(String digest) {
        int suffix = digest.lastIndexOf(SUFFIX);
        return suffix < 0 ? digest : digest.substring(0, suffix);
    }
}
