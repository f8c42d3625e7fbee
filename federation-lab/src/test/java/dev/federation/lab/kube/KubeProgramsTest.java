package dev.federation.lab.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubeProgramsTest {
    @TempDir
    Path home;

    @Test
    void withoutMicromambaItSaysHowToGetThePrograms() {
        assertThatThrownBy(this::find)
                .isInstanceOf(KubePrograms.Unavailable.class)
                .hasMessageContainingAll("micromamba", "KUBE_BIN");
    }

    @Test
    void aKubeBinThatLacksAProgramIsAnError() {
        assertThatThrownBy(() -> KubePrograms.find(Map.of("KUBE_BIN", home.toString()), line -> {}))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("lacks etcd");
    }

    @Test
    void onlyAnInstallThatFinishedCounts() throws Exception {
        micromambaExitsWith(1);
        assertThatThrownBy(this::find).hasMessageContaining("could not install");
        assertThatThrownBy(this::find).hasMessageContaining("could not install");

        micromambaExitsWith(0);
        assertThat(Path.of(find().path("etcd"))).isExecutable();

        micromambaExitsWith(1);
        assertThat(find().directory()).isEqualTo(home.resolve(".cache/federation/kube-1.34.3/bin"));
    }

    @Test
    void aCacheThatLacksAProgramIsFilledAgain() throws Exception {
        micromambaExitsWith(0);
        Files.delete(Path.of(find().path("helm")));

        assertThat(Path.of(find().path("helm"))).isExecutable();
    }

    private KubePrograms find() throws KubePrograms.Unavailable {
        return KubePrograms.find(Map.of("HOME", home.toString(), "PATH", home.toString()), line -> {});
    }

    /** Either way it first writes every program into the prefix. */
    private void micromambaExitsWith(int code) throws IOException {
        Path script = Files.writeString(home.resolve("micromamba"), """
                #!/bin/sh
                mkdir -p "$4/bin" && cd "$4/bin" || exit 2
                touch etcd kube-apiserver kube-scheduler kube-controller-manager kubectl helm
                chmod +x ./*
                exit %d
                """.formatted(code));
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }
}
