# For `promtool test rules`. Each alert is quiet while its series are healthy, and fires once they are not.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'federation_turn_age_seconds', values: 0x30 stale}
    alert_rule_test:
      - {alertname: FederationServerDown, eval_time: 30m}
      - alertname: FederationServerDown
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Federation server is being scraped.
              description: >-
                Read the server's log, whose last line names a wrong setting. Running work goes on; nothing new is
                placed.
  - interval: 1m
    input_series:
      - {series: 'federation_turn_age_seconds{instance="active"}', values: 0x30 60+60x10}
      - {series: 'federation_turn_age_seconds{instance="standby"}', values: 0+60x41}
    alert_rule_test:
      - {alertname: FederationLoopStalled, eval_time: 30m}
      - alertname: FederationLoopStalled
        eval_time: 34m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No server has finished a turn for over a minute.
              description: >-
                Check that PostgreSQL is up and can be reached. If it is, take a thread dump and restart the server.
  - interval: 1m
    input_series:
      - {series: 'federation_turn_failures_total', values: 0x20 1x10 2+1x5}
    alert_rule_test:
      - {alertname: FederationTurnsFailing, eval_time: 30m}
      - alertname: FederationTurnsFailing
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The server keeps reloading from its database, and hangs up on all agents each time.
              description: Look for "A turn failed" in the server's log, and at PostgreSQL's disk and connections.
  - interval: 1m
    input_series:
      - {series: 'federation_commit_seconds_bucket{le="0.5"}', values: 0+60x30 1800x20}
      - {series: 'federation_commit_seconds_bucket{le="1.0"}', values: 0+60x51}
      - {series: 'federation_commit_seconds_bucket{le="+Inf"}', values: 0+60x51}
    alert_rule_test:
      - {alertname: FederationCommitsSlow, eval_time: 30m}
      - alertname: FederationCommitsSlow
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: One commit in a hundred takes over half a second, and every submission waits for one.
              description: Check PostgreSQL's disk latency and locks, and the network between it and the server.
  - interval: 1m
    input_series:
      - {series: 'federation_cluster_state{cluster="east",state="Ready"}', values: 1x30 0x10}
      - {series: 'federation_cluster_cordoned{cluster="east"}', values: 0x41}
      - {series: 'federation_cluster_state{cluster="west",state="Ready"}', values: 1x41}
      - {series: 'federation_cluster_cordoned{cluster="west"}', values: 1x41}
    alert_rule_test:
      - {alertname: FederationNoClusterTakesWork, eval_time: 30m}
      - alertname: FederationNoClusterTakesWork
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Every member is silent, cordoned or not joined yet.
              description: >-
                Run fedctl get clusters. If all went silent at once, suspect the server's ingress or certificate.
  - interval: 1m
    input_series:
      - {series: 'federation_cluster_state{cluster="east",state="Stale"}', values: 0x29 1 0 1x5}
    alert_rule_test:
      - {alertname: FederationClusterStale, eval_time: 31m}
      - alertname: FederationClusterStale
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: east}
            exp_annotations:
              summary: Cluster east is silent and takes no work.
              description: Run fedctl get clusters for the cause, and read the agent's log.
  - interval: 1m
    input_series:
      - {series: 'federation_cluster_state{cluster="east",state="Lost"}', values: 0x30 1x5}
    alert_rule_test:
      - {alertname: FederationClusterLost, eval_time: 30m}
      - alertname: FederationClusterLost
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: east}
            exp_annotations:
              summary: Cluster east has been silent for longer than lost-after.
              description: >-
                Bring back its agent. What does not fail over may still run there; fedctl reschedule --force moves it.
  - interval: 1m
    input_series:
      - {series: 'federation_cluster_connections_total{cluster="east"}', values: 1x20 2x9 3+1x10}
    alert_rule_test:
      - {alertname: FederationAgentFlapping, eval_time: 30m}
      - alertname: FederationAgentFlapping
        eval_time: 39m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: east}
            exp_annotations:
              summary: The agent of east keeps reconnecting.
              description: >-
                Look for "disconnected" in the server's log. A proxy that limits how long a WebSocket lasts is the usual
                cause.
  - interval: 1m
    input_series:
      - {series: 'federation_agent_ready{job="agent",instance="a:8082"}', values: 1x30 0x10}
      - {series: 'federation_agent_member{job="agent",instance="a:8082",cluster="east"}', values: 1x41}
    alert_rule_test:
      - {alertname: FederationAgentNotReady, eval_time: 30m}
      - alertname: FederationAgentNotReady
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: east, job: agent, instance: "a:8082"}
            exp_annotations:
              summary: The agent at a:8082 cannot reach the server or its own cluster.
              description: >-
                Read its log, which names the cause: its token, the server's certificate, a proxy or a missing
                permission.
  - interval: 1m
    input_series:
      - {series: 'federation_queue_oldest_seconds{reason="Unschedulable"}', values: 0+60x40}
    alert_rule_test:
      - {alertname: FederationWorkUnschedulable, eval_time: 30m}
      - alertname: FederationWorkUnschedulable
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A workload that was submitted over half an hour ago fits nowhere.
              description: >-
                Run fedctl describe on the Pending workloads, which says what each cluster lacks. Add room or change the
                request.
  - interval: 1m
    input_series:
      - {series: 'federation_queue_oldest_seconds{reason="ChecksPending"}', values: 0+60x40}
    alert_rule_test:
      - {alertname: FederationPermitWaiting, eval_time: 30m}
      - alertname: FederationPermitWaiting
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: A workload that was submitted over half an hour ago waits for a check.
              description: Run fedctl describe on the Waiting workloads, and answer the check or mend what it calls.
  - interval: 1m
    input_series:
      - {series: 'federation_second_thoughts_total{cluster="east",cause="refused"}', values: 0+1x30 35+5x15}
      - {series: 'federation_placements_total{cluster="east"}', values: 0+10x46}
    alert_rule_test:
      - {alertname: FederationMemberRefusesWork, eval_time: 30m}
      - alertname: FederationMemberRefusesWork
        eval_time: 42m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: east}
            exp_annotations:
              summary: Over a fifth of the work sent to east is withdrawn again.
              description: >-
                Read the Withdrawing events of recent workloads. Cordon the cluster while you mend its scheduler,
                webhook or quota.
  - interval: 1m
    input_series:
      - {series: 'federation_cluster_used{cluster="east",resource="nvidia.com/gpu"}', values: 7x70}
      - {series: 'federation_cluster_held{cluster="east",resource="nvidia.com/gpu"}', values: 0x30 1x39}
      - {series: 'federation_cluster_allocatable{cluster="east",resource="nvidia.com/gpu"}', values: 8x70}
    alert_rule_test:
      - {alertname: FederationClusterFull, eval_time: 40m}
      - alertname: FederationClusterFull
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: info, cluster: east, resource: nvidia.com/gpu}
            exp_annotations:
              summary: Over 95% of nvidia.com/gpu in east is taken.
              description: Add nodes there if work waits for it; if none does, this is good use.
  - interval: 1m
    input_series:
      - {series: 'federation_queue_oldest_seconds{reason="OverQuota"}', values: 0+60x240}
      - {series: 'federation_queue_oldest_seconds{reason="Unschedulable"}', values: 0x240}
      - {series: 'federation_queue_oldest_seconds{reason="ChecksPending"}', values: 0x240}
      - {series: 'federation_queue_depth{reason="OverQuota"}', values: 10000x240}
      - {series: 'federation_turn_age_seconds', values: 0x240}
    promql_expr_test:
      # Work that is only over its quota raises nothing.
      - {expr: ALERTS, eval_time: 4h, exp_samples: []}
  - interval: 1m
    input_series:
      - {series: 'federation_failover_paused{instance="active"}', values: 0x26 1x2 0 1x10}
      - {series: 'federation_failover_paused{instance="standby"}', values: 0x41}
    alert_rule_test:
      - {alertname: FederationFailoverPaused, eval_time: 29m}
      - alertname: FederationFailoverPaused
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Most members are silent, so no service is moved out of a lost one.
              description: >-
                Check the server's ingress and certificate. If those members are really gone, delete them or move their
                work with fedctl reschedule --force.
  - interval: 1m
    input_series:
      - {series: 'federation_workloads_set_aside{instance="active"}', values: 0x9 1x10}
      - {series: 'federation_workloads_set_aside{instance="standby"}', values: 0x20}
    alert_rule_test:
      - {alertname: FederationWorkloadSetAside, eval_time: 9m}
      - alertname: FederationWorkloadSetAside
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The server cannot handle a workload, and has set it aside.
              description: >-
                Run fedctl get workloads for the one with the reason SetAside, and find its name in the server's log. A
                restart tries it again, and fedctl delete --force removes it.
  - interval: 1m
    input_series:
      - {series: 'federation_rollouts_halted', values: 0x19 1x9 0 1x20}
    alert_rule_test:
      - {alertname: FederationRolloutHalted, eval_time: 29m}
      - alertname: FederationRolloutHalted
        eval_time: 47m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A rollout has halted, and nobody has replaced its revision.
              description: >-
                Run fedctl get workloads for the one that gives a reason, then roll it back or submit a mended revision.
  - interval: 1m
    input_series:
      - {series: 'federation_cluster_leaving{cluster="east"}', values: 5x19 0x10 1x40}
      - {series: 'federation_cluster_state{cluster="east",state="Lost"}', values: 0x71}
      - {series: 'federation_cluster_leaving{cluster="west"}', values: 1x71}
      - {series: 'federation_cluster_state{cluster="west",state="Lost"}', values: 1x71}
    alert_rule_test:
      - {alertname: FederationMoveStuck, eval_time: 40m}
      - alertname: FederationMoveStuck
        eval_time: 62m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: east}
            exp_annotations:
              summary: Work has been leaving east for half an hour.
              description: >-
                Run fedctl describe on its workloads, which says what the new copies wait for. The old copies still run.
