package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;

import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;

/** A CronJob that runs when a test says so, since a schedule would take up to a minute. */
final class CronJobs {
    private CronJobs() {}

    /** Its Jobs have a label of their own, and so do not take those of their pods. */
    static String yearly(String name) {
        return """
                apiVersion: batch/v1
                kind: CronJob
                metadata: {name: %s}
                spec:
                  schedule: "@yearly"
                  suspend: true
                  jobTemplate:
                    metadata: {labels: {team: data}}
                    spec:
                      backoffLimit: 0
                      template:
                        spec:
                          restartPolicy: Never
                          containers: [{name: main, image: busybox}]
                """.formatted(name);
    }

    /** Does what {@code kubectl create job --from} does, and returns the pod once it is bound. */
    static Pod fire(KubeControlPlane plane, String namespace, String name, String job) {
        CronJob cronJob = plane.client()
                .batch()
                .v1()
                .cronjobs()
                .inNamespace(namespace)
                .withName(name)
                .get();
        plane.client()
                .resource(new JobBuilder()
                        .withNewMetadataLike(cronJob.getSpec().getJobTemplate().getMetadata())
                        .withName(job)
                        .withNamespace(namespace)
                        .addNewOwnerReference()
                        .withApiVersion("batch/v1")
                        .withKind("CronJob")
                        .withName(name)
                        .withUid(cronJob.getMetadata().getUid())
                        .withController(true)
                        .endOwnerReference()
                        .endMetadata()
                        .withSpec(cronJob.getSpec().getJobTemplate().getSpec())
                        .build())
                .create();
        return eventually()
                .until(
                        () -> plane.client()
                                .pods()
                                .inNamespace(namespace)
                                .withLabel("job-name", job)
                                .list()
                                .getItems(),
                        pods -> pods.size() == 1 && pods.get(0).getSpec().getNodeName() != null)
                .get(0);
    }
}
