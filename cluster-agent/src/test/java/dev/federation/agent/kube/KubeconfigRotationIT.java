package dev.federation.agent.kube;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** Takes 30 s: a watch that was open during a reload resumes only once its request has timed out. */
class KubeconfigRotationIT extends ScriptedApiServer {
    @Test
    void aRotatedKubeconfigIsReloadedAndTheWatchesGoOn() throws Exception {
        KubeApi kubeApi = member();
        opened.add(0, kubeApi.watch(NODES, this));
        expect("listed");

        Files.writeString(folder.resolve("kubeconfig"), "half: [written");
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        Files.writeString(
                writeKubeconfig(),
                Files.readString(folder.resolve("kubeconfig")).replace(url(), url() + "/other"));
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        token = "second";
        script.add(new Answer(200, "", ADDED));
        writeKubeconfig();

        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        String next = heard.take();
        while (!next.equals("changed")) {
            next = heard.take();
        }
    }
}
