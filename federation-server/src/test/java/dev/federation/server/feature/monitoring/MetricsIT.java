package dev.federation.server.feature.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.RunningServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.test.web.reactive.server.WebTestClient;

class MetricsIT {
    @Test
    void everySeriesIsThereAtZeroFromTheStartOrFromItsClustersRegistrationUntilItsRemoval() {
        try (RunningServer server = RunningServer.start()) {
            WebTestClient admin = server.client(server.adminToken());
            assertThat(scrape(server))
                    .contains(
                            "federation_queue_depth{reason=\"Unschedulable\"} 0.0",
                            "federation_queue_oldest_seconds{reason=\"ChecksPending\"} 0.0",
                            "federation_decision_seconds_bucket{outcome=\"placed\",le=\"0.001\"} 0",
                            "federation_submit_to_bound_seconds_count 0",
                            "federation_queue_depth{reason=\"OverQuota\"} 0.0",
                            "federation_rollout_halts_total 0.0",
                            "federation_rollouts_halted 0.0",
                            "federation_failover_paused 0.0",
                            "federation_rejections_total{filter=\"KeptRoom\"} 0.0",
                            "federation_rejections_total{filter=\"Overrides\"} 0.0",
                            "federation_rejections_total{filter=\"NodeResourcesFit\"} 0.0",
                            "federation_rejections_total{filter=\"ResourceQuota\"} 0.0",
                            "federation_rejections_total{filter=\"Cordoned\"} 0.0",
                            "federation_permit_wait_seconds_count{outcome=\"timed_out\"} 0",
                            "federation_races_total{outcome=\"won\"} 0.0");

            admin.put()
                    .uri("/api/v1/clusters/east")
                    .bodyValue("{}")
                    .exchange()
                    .expectStatus()
                    .isCreated();
            assertThat(scrape(server))
                    .contains(
                            "federation_cluster_state{cluster=\"east\",state=\"Pending\"} 1.0",
                            "federation_placements_total{cluster=\"east\"} 0.0",
                            "federation_scale_ups_total{cluster=\"east\"} 0.0",
                            "federation_evictions_total{cluster=\"east\",reason=\"lost\"} 0.0",
                            "federation_cluster_leaving{cluster=\"east\"} 0.0",
                            "federation_cluster_keeps_room{cluster=\"east\"} 0.0",
                            "federation_second_thoughts_total{cause=\"refused\",cluster=\"east\"} 0.0",
                            "federation_cluster_held{cluster=\"east\",resource=\"nvidia.com/gpu\"} 0.0");

            admin.delete()
                    .uri("/api/v1/clusters/east")
                    .exchange()
                    .expectStatus()
                    .is2xxSuccessful();
            assertThat(scrape(server)).noneMatch(line -> line.contains("\"east\""));
        }
    }

    private static List<String> scrape(RunningServer server) {
        return WebTestClient.bindToServer()
                .responseTimeout(Duration.ofMinutes(1))
                .build()
                .get()
                .uri(server.managementUrl() + "/actuator/prometheus")
                .exchange()
                .expectBody(String.class)
                .returnResult()
                .getResponseBody()
                .lines()
                .toList();
    }
}
