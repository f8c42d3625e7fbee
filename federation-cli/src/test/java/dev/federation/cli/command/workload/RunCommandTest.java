package dev.federation.cli.command.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.cli.ScriptedServer;
import dev.federation.cli.ScriptedServerTestBase;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunCommandTest extends ScriptedServerTestBase {
    private static final String JOB = "{apiVersion: batch/v1, kind: Job, metadata: {name: unit.tests}}";
    private static final String SERVICE = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}";

    @BeforeEach
    void sendAJob() {
        stdin = JOB;
    }

    @Test
    void progressGoesToStandardErrorAndTheLogsToStandardOutputByteForByte() {
        String queued = workload("Pending", ", \"reason\": \"Unschedulable\", \"message\": \"no\\ncpu\"");
        server.reply(201, queued).reply(408, queued).reply(408, workload("Running", ""));
        server.reply(424, workload("Failed", ", \"exitCode\": 3"));
        server.stream(200, ":hello\n\nid:1\ndata:  in\u001b[1m\u00ff\ndata: over\n\nid:2\ndata:\n\n" + END);

        assertThat(fedctl("run", "-f", "-")).isEqualTo(3);

        assertThat(out()).isEqualTo(" in\u001b[1m\u00ff\rover\n\n");
        assertThat(err.toString().lines())
                .containsExactly(
                        "default/build revision 2 is Pending on east (Unschedulable: no cpu)",
                        "default/build revision 2 is Running on east",
                        "default/build revision 2 is Failed on east");
    }

    @Test
    void eachRunHasANameOfItsOwn() {
        for (int i = 0; i < 2; i++) {
            server.reply(201, workload("Placed", "")).reply(200, workload("Succeeded", "")).stream(200, END);
            assertThat(fedctl("run", "-f", "-")).isZero();
        }

        assertThat(server.requests("PUT"))
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allMatch(put -> put.matches("PUT " + WORKLOADS + "/unit-tests-\\w{8}\\?uniqueNames=true .*"));
    }

    @Test
    void anOutageAtEachStepLosesAndRepeatsNothing() {
        server.reply(503, "{}").reply(404, "{}");
        server.reply(ScriptedServer.HANG_UP, "").reply(503, "{}").reply(200, workload("Placed", ""));
        server.reply(502, "<html>").reply(200, workload("Succeeded", ""));
        server.stream(503, "{}").stream(200, "id:a\ndata:one\n\nid:b\ndata:tw").stream(200, "id:b\ndata:two\n\n" + END);

        assertThat(fedctl("run", "-f", "-", "--name", "build", "--keep-names")).isZero();

        assertThat(out()).isEqualTo("one\ntwo\n");
        assertThat(server.requests("/logs").get(2)).endsWith("/build/logs?follow=true after a");
        assertThat(server.requests("PUT")).hasSize(3).containsOnly("PUT " + WORKLOADS + "/build?rerun=true " + JOB);
        assertThat(server.idempotencyKeys).hasSize(3).containsOnly(server.idempotencyKeys.get(0));
    }

    @Test
    void anOutageBeyondItsPatienceIsAnErrorThatSaysWhatIsLeft() {
        server.reply(201, workload("Placed", "")).reply(503, "{\"detail\": \"no database\"}");

        assertThat(fedctl("run", "-f", "-", "--retry-for", "0s")).isOne();

        assertThat(err.toString()).contains("error: no database (HTTP 503)", "stop it with: fedctl cancel unit-tests-");
    }

    @Test
    void theTimeoutCancelsItsOwnRevisionEvenThroughAnOutage() {
        server.reply(201, workload("Placed", ""));
        server.cancellation(503, "{}").cancellation(202, workload("Failed", ", \"reason\": \"Cancelled\""));

        assertThat(fedctl("run", "-f", "-", "--timeout", "1s")).isEqualTo(124);

        assertThat(server.requests("/cancel")).hasSize(2).allMatch(cancel -> cancel.endsWith("?revision=2"));
        assertThat(err.toString()).contains("error: not done after 1s", "is Failed on east (Cancelled)");
    }

    @Test
    void aServiceEndsTheRunWhenItIsAvailableThoughItsLogsGoOn() {
        stdin = SERVICE;
        server.reply(404, "{}").reply(201, workload("Placed", "")).reply(200, workload("Running", ""));
        server.logsSoFar("id:1\ndata:up\n\n" + END);

        assertThat(fedctl("run", "-f", "-")).isZero();

        assertThat(out()).isEqualTo("up\n");
        assertThat(err.toString()).contains("is Running on east").doesNotContain("incomplete");
    }

    @ParameterizedTest
    @ValueSource(strings = {SERVICE, "{apiVersion: batch/v1, kind: CronJob, metadata: {name: web}}"})
    void aServiceThatExistsIsUpdatedAsApplyWouldDoIt(String manifest) {
        stdin = manifest;
        server.reply(200, workload("Running", "")).reply(200, workload("Running", ""));
        server.reply(200, workload("Running", "")).logsSoFar(END);

        assertThat(fedctl("run", "-f", "-")).isZero();

        assertThat(server.requests("POST")).containsExactly("POST " + WORKLOADS + "?rerun=true " + manifest);
        assertThat(server.requests("/wait")).allMatch(wait -> wait.contains("/web/wait"));
    }

    @Test
    void aJobWithAServiceThatExistsIsRefused() {
        stdin = JOB + "\n---\n" + SERVICE;
        server.reply(200, workload("Running", ""));

        assertThat(fedctl("run", "-f", "-")).isOne();

        assertThat(err.toString()).contains("default/unit.tests exists", "fedctl apply");
        assertThat(server.requests).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run   | {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
            run   | {apiVersion: apps/v1, kind: Deployment, metadata: {generateName: web-}}
            apply | {apiVersion: apps/v1, kind: Deployment, metadata: {generateName: web-}}
            """)
    void whatWouldLeaveAnotherCopyEachTimeNeedsAName(String command, String manifest) {
        stdin = manifest;

        assertThat(fedctl(command, "-f", "-")).isEqualTo(2);

        assertThat(err.toString()).contains("another copy", "NAME");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void theTimeoutCancelsAnUpdateOnlyIfTheWorkloadKeepsServing() {
        stdin = SERVICE;
        server.reply(200, workload("Running", "").replace(": 2", ": 1")).reply(200, workload("Running", ""));
        server.cancellation(409, "{\"detail\": \"it serves\"}");

        assertThat(fedctl("run", "-f", "-", "--timeout", "1s", "--grace-period", "1s"))
                .isEqualTo(124);

        assertThat(server.requests("/cancel")).singleElement().asString().contains("keepServing=true", "revision=2");
        assertThat(err.toString()).contains("it serves").doesNotContain("stop it with");
    }

    @Test
    void theTimeoutLeavesARevisionThatWasThereAlready() {
        stdin = SERVICE;
        server.reply(200, workload("Running", "")).reply(200, workload("Running", ""));

        assertThat(fedctl("run", "-f", "-", "--timeout", "1s")).isEqualTo(124);

        assertThat(server.requests("/cancel")).isEmpty();
    }

    @Test
    void theOutcomeOfAnotherRevisionIsNotTakenForItsOwn() {
        server.reply(201, workload("Placed", ""))
                .reply(200, workload("Succeeded", "").replace(": 2", ": 3"));

        assertThat(fedctl("run", "-f", "-")).isOne();

        assertThat(err.toString()).contains("was replaced by revision 3");
    }

    @Test
    void logsWhoseEndNeverComesAreGivenUpAndLeaveTheExitCodeAlone() {
        server.reply(201, workload("Placed", "")).reply(424, workload("Failed", ", \"exitCode\": 3"));

        assertThat(fedctl("run", "-f", "-", "--log-wait", "100ms")).isEqualTo(3);

        assertThat(err.toString()).contains("warning: the logs are incomplete: no more came for 100ms");
    }

    @Test
    void logsThatAreRefusedLeaveTheExitCodeAlone() {
        server.reply(201, workload("Placed", "")).reply(200, workload("Succeeded", ""));
        server.stream(500, "{\"detail\": \"a fault\"}");

        assertThat(fedctl("run", "-f", "-")).isZero();

        assertThat(err.toString()).contains("warning: the logs are incomplete: a fault (HTTP 500)");
    }
}
