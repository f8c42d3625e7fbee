groups:
  - name: federation
    rules:
      - alert: FederationServerDown
        expr: absent(federation_turn_age_seconds)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Federation server is being scraped.
          description: >-
            Read the server's log, whose last line names a wrong setting. Running work goes on; nothing new is placed.
      - alert: FederationLoopStalled
        expr: min(federation_turn_age_seconds) > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No server has finished a turn for over a minute.
          description: >-
            Check that PostgreSQL is up and can be reached. If it is, take a thread dump and restart the server.
      - alert: FederationTurnsFailing
        expr: sum(increase(federation_turn_failures_total[15m])) > 2
        labels: {severity: warning}
        annotations:
          summary: The server keeps reloading from its database, and hangs up on all agents each time.
          description: Look for "A turn failed" in the server's log, and at PostgreSQL's disk and connections.
      - alert: FederationCommitsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(federation_commit_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One commit in a hundred takes over half a second, and every submission waits for one.
          description: Check PostgreSQL's disk latency and locks, and the network between it and the server.
      - alert: FederationNoClusterTakesWork
        expr: >-
          sum(max by (cluster) (federation_cluster_state{state="Ready"}) * (1 - max by (cluster)
          (federation_cluster_cordoned))) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Every member is silent, cordoned or not joined yet.
          description: Run fedctl get clusters. If all went silent at once, suspect the server's ingress or certificate.
      - alert: FederationClusterStale
        expr: max by (cluster) (federation_cluster_state{state="Stale"}) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Cluster {{ $labels.cluster }} is silent and takes no work.
          description: Run fedctl get clusters for the cause, and read the agent's log.
      - alert: FederationClusterLost
        expr: max by (cluster) (federation_cluster_state{state="Lost"}) == 1
        labels: {severity: critical}
        annotations:
          summary: Cluster {{ $labels.cluster }} has been silent for longer than lost-after.
          description: >-
            Bring back its agent. What does not fail over may still run there; fedctl reschedule --force moves it.
      - alert: FederationAgentFlapping
        expr: sum by (cluster) (increase(federation_cluster_connections_total[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: The agent of {{ $labels.cluster }} keeps reconnecting.
          description: >-
            Look for "disconnected" in the server's log. A proxy that limits how long a WebSocket lasts is the usual
            cause.
      - alert: FederationAgentNotReady
        expr: >-
          (federation_agent_ready == 0) * on (job, instance) group_left (cluster) federation_agent_member
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The agent at {{ $labels.instance }} cannot reach the server or its own cluster.
          description: >-
            Read its log, which names the cause: its token, the server's certificate, a proxy or a missing permission.
      - alert: FederationWorkUnschedulable
        expr: max(federation_queue_oldest_seconds{reason="Unschedulable"}) > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A workload that was submitted over half an hour ago fits nowhere.
          description: >-
            Run fedctl describe on the Pending workloads, which says what each cluster lacks. Add room or change the
            request.
      - alert: FederationPermitWaiting
        expr: max(federation_queue_oldest_seconds{reason="ChecksPending"}) > 1800
        for: 5m
        labels: {severity: info}
        annotations:
          summary: A workload that was submitted over half an hour ago waits for a check.
          description: Run fedctl describe on the Waiting workloads, and answer the check or mend what it calls.
      - alert: FederationMemberRefusesWork
        expr: >-
          sum by (cluster) (increase(federation_second_thoughts_total[15m])) > 3 and sum by (cluster)
          (increase(federation_second_thoughts_total[15m])) > 0.2 * sum by (cluster)
          (increase(federation_placements_total[15m]))
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of the work sent to {{ $labels.cluster }} is withdrawn again.
          description: >-
            Read the Withdrawing events of recent workloads. Cordon the cluster while you mend its scheduler, webhook or
            quota.
      - alert: FederationClusterFull
        expr: >-
          sum by (cluster, resource) (federation_cluster_used + federation_cluster_held) / (sum by (cluster, resource)
          (federation_cluster_allocatable) > 0) > 0.95
        for: 30m
        labels: {severity: info}
        annotations:
          summary: Over 95% of {{ $labels.resource }} in {{ $labels.cluster }} is taken.
          description: Add nodes there if work waits for it; if none does, this is good use.
      - alert: FederationFailoverPaused
        expr: max(federation_failover_paused) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Most members are silent, so no service is moved out of a lost one.
          description: >-
            Check the server's ingress and certificate. If those members are really gone, delete them or move their work
            with fedctl reschedule --force.
      - alert: FederationWorkloadSetAside
        expr: sum(federation_workloads_set_aside) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The server cannot handle a workload, and has set it aside.
          description: >-
            Run fedctl get workloads for the one with the reason SetAside, and find its name in the server's log. A
            restart tries it again, and fedctl delete --force removes it.
      - alert: FederationRolloutHalted
        expr: sum(federation_rollouts_halted) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A rollout has halted, and nobody has replaced its revision.
          description: >-
            Run fedctl get workloads for the one that gives a reason, then roll it back or submit a mended revision.
      # A duplicate counts as leaving until its lost cluster returns, and that cluster has an alert of its own.
      - alert: FederationMoveStuck
        expr: >-
          sum by (cluster) (federation_cluster_leaving) > 0 unless on (cluster) federation_cluster_state{state="Lost"}
          == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Work has been leaving {{ $labels.cluster }} for half an hour.
          description: >-
            Run fedctl describe on its workloads, which says what the new copies wait for. The old copies still run.
