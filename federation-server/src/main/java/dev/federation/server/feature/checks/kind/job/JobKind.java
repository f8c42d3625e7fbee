package dev.federation.server.feature.checks.kind.job;

import dev.federation.api.json.Field;
import dev.federation.api.rest.CheckType;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.feature.workload.Intake;
import dev.federation.server.runtime.loop.Loop;
import dev.federation.server.store.database.Blocking;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/** Submits the definition's Job as a workload. Its outcome reaches the check inside the loop, and not through here. */
@Component
final class JobKind implements CheckKind {
    private final Loop loop;
    private final Intake intake;

    JobKind(Loop loop, Intake intake) {
        this.loop = loop;
        this.intake = intake;
    }

    @Override
    public CheckType type() {
        return CheckType.JOB;
    }

    @Override
    public Check read(String namespace, Field settings) {
        CheckJob job = CheckJob.read(namespace, settings.only("job").get("job"));
        return subject -> {
            CheckRequest question = subject.question();
            WorkloadKey key = new WorkloadKey(namespace, CheckJob.name(question));
            return Blocking.call(() -> intake.prepare(key, job.bundleFor(subject)))
                    .flatMap(prepared -> loop.ask(key, plane -> {
                        plane.checks()
                                .runJob(
                                        question,
                                        key,
                                        prepared.content(),
                                        prepared.manifest().array());
                        return key;
                    }))
                    .thenMany(Flux.empty());
        };
    }
}
