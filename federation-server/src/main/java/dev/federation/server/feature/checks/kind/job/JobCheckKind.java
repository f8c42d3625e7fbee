package dev.federation.server.feature.checks.kind.job;

import dev.federation.api.json.Field;
import dev.federation.api.rest.CheckType;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.feature.workload.storage.BundlePreparer;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.store.database.Blocking;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/**
 * Submits the definition's Job as a workload of its own. The loop turns that workload's outcome into the check's
 * result, so the check itself emits nothing.
 */
@Component
final class JobCheckKind implements CheckKind {
    private final ControlLoop loop;
    private final BundlePreparer preparer;

    JobCheckKind(ControlLoop loop, BundlePreparer preparer) {
        this.loop = loop;
        this.preparer = preparer;
    }

    @Override
    public CheckType type() {
        return CheckType.JOB;
    }

    @Override
    public Check read(String namespace, Field settings) {
        CheckJobTemplate job =
                CheckJobTemplate.read(namespace, settings.only("job").get("job"));
        return input -> {
            CheckRequest request = input.request();
            WorkloadKey key = new WorkloadKey(namespace, CheckJobTemplate.name(request));
            return Blocking.call(() -> preparer.prepare(key, job.bundleFor(input)))
                    .flatMap(prepared -> loop.ask(key, plane -> {
                        plane.checks()
                                .runJob(
                                        request,
                                        key,
                                        prepared.spec(),
                                        prepared.manifest().array());
                        return key;
                    }))
                    .thenMany(Flux.empty());
        };
    }
}
