rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: a partition that is not up, and one whose nodes are all unavailable
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="closed", state="down"}', values: 1x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="closed", state="unavailable"}', values: 2x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="closed", state="idle"}', values: 0x60}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="ending", state="drain"}', values: 1x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="ending", state="unavailable"}', values: 0x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="ending", state="idle"}', values: 2x60}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="broken", state="up"}', values: 1x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="broken", state="unavailable"}', values: 2x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="broken", state="idle"}', values: 0x60}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="fine", state="up"}', values: 1x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="fine", state="unavailable"}', values: 9x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="fine", state="idle"}', values: 1x60}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="empty", state="up"}', values: 1x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="empty", state="unavailable"}', values: 0x60}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="empty", state="idle"}', values: 0x60}
    alert_rule_test:
      - {alertname: SlurmPartitionDown, eval_time: 14m, exp_alerts: []}
      - {alertname: SlurmPartitionUnavailable, eval_time: 14m, exp_alerts: []}
      - alertname: SlurmPartitionDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: closed, state: down}
            exp_annotations:
              summary: "The partition closed of lab is in the state down."
              <<: &SlurmPartitionDown
                description: "Find out whether the partition was closed on purpose."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmpartitiondown
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: ending, state: drain}
            exp_annotations:
              summary: "The partition ending of lab is in the state drain."
              <<: *SlurmPartitionDown
      - alertname: SlurmPartitionUnavailable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: broken}
            exp_annotations:
              summary: "The partition broken of lab is up, but all its nodes are unavailable."
              <<: &SlurmPartitionUnavailable
                description: "Read its nodes' reasons in `sinfo -R`."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmpartitionunavailable

  - name: all of three CPU nodes, but not two of them
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="unavailable"}', values: 2x39 3x40}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="idle"}', values: 1x39 0x40}
    alert_rule_test:
      - {alertname: SlurmCpuNodesUnavailable, eval_time: 69m, exp_alerts: []}
      - alertname: SlurmCpuNodesUnavailable
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab}
            exp_annotations:
              summary: "3 CPU nodes of lab are unavailable."
              <<: &SlurmCpuNodesUnavailable
                description: "Read the nodes' reasons in `sinfo -R`."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmcpunodesunavailable

  - name: 4 of 20 CPU nodes, but not 3
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="unavailable"}', values: 3x39 4x40}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="idle"}', values: 17x39 16x40}
    alert_rule_test:
      - {alertname: SlurmCpuNodesUnavailable, eval_time: 69m, exp_alerts: []}
      - alertname: SlurmCpuNodesUnavailable
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab}
            exp_annotations:
              summary: "4 CPU nodes of lab are unavailable."
              <<: *SlurmCpuNodesUnavailable

  - name: 10 of 100 CPU nodes, but not 9
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="unavailable"}', values: 9x39 10x40}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="idle"}', values: 91x39 90x40}
    alert_rule_test:
      - {alertname: SlurmCpuNodesUnavailable, eval_time: 69m, exp_alerts: []}
      - alertname: SlurmCpuNodesUnavailable
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab}
            exp_annotations:
              summary: "10 CPU nodes of lab are unavailable."
              <<: *SlurmCpuNodesUnavailable

  - name: a cluster without CPU nodes
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="unavailable"}', values: 0x60}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="idle"}', values: 0x60}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="gpu", state="unavailable"}', values: 8x60}
    alert_rule_test:
      - {alertname: SlurmCpuNodesUnavailable, eval_time: 40m, exp_alerts: []}

  - name: 40 of 400 GPUs are unavailable, over two models and seen by two daemons
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 20x60}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 180x60}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="h100", state="unavailable"}', values: 20x60}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="h100", state="idle"}', values: 180x60}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="b", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="b", gpu_model="a100", state="unavailable"}', values: 20x60}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="b", gpu_model="a100", state="idle"}', values: 180x60}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="b", gpu_model="h100", state="unavailable"}', values: 20x60}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="b", gpu_model="h100", state="idle"}', values: 180x60}
    alert_rule_test:
      - {alertname: SlurmGpusLost, eval_time: 29m, exp_alerts: []}
      - alertname: SlurmGpusLost
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab}
            exp_annotations:
              summary: "40 GPUs of lab are unavailable or have vanished."
              <<: &SlurmGpusLost
                description: "Run `slurmlens gpus` to see whether they are unavailable or missing."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpuslost
      - {alertname: SlurmGpusUnavailable, eval_time: 30m, exp_alerts: []}

  - name: 40 of 400 GPUs vanish
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x60}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x60}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 0x60}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 400x9 360x50}
    alert_rule_test:
      - {alertname: SlurmGpusLost, eval_time: 39m, exp_alerts: []}
      - alertname: SlurmGpusLost
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab}
            exp_annotations:
              summary: "40 GPUs of lab are unavailable or have vanished."
              <<: *SlurmGpusLost

  - name: a model of 16 vanishes, and 24 others are unavailable
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="v100", state="unavailable"}', values: 0x9 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="v100", state="idle"}', values: 16x9 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 24x60}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 360x60}
    alert_rule_test:
      - {alertname: SlurmGpusLost, eval_time: 39m, exp_alerts: []}
      - alertname: SlurmGpusLost
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab}
            exp_annotations:
              summary: "40 GPUs of lab are unavailable or have vanished."
              <<: *SlurmGpusLost

  - name: every GPU vanishes
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 0x9 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 400x9 stale}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="unavailable"}', values: 0x60}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="idle"}', values: 2x60}
    alert_rule_test:
      - alertname: SlurmGpusLost
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab}
            exp_annotations:
              summary: "400 GPUs of lab are unavailable or have vanished."
              <<: *SlurmGpusLost

  - name: 32 of 100 GPUs, but not 31
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 31x39 32x40}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 69x39 68x40}
    alert_rule_test:
      - {alertname: SlurmGpusLost, eval_time: 69m, exp_alerts: []}
      - alertname: SlurmGpusLost
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab}
            exp_annotations:
              summary: "32 GPUs of lab are unavailable or have vanished."
              <<: *SlurmGpusLost

  - name: 100 of 2,000 GPUs, but not 99
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 99x39 100x40}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 1901x39 1900x40}
    alert_rule_test:
      - {alertname: SlurmGpusLost, eval_time: 69m, exp_alerts: []}
      - alertname: SlurmGpusLost
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab}
            exp_annotations:
              summary: "100 GPUs of lab are unavailable or have vanished."
              <<: *SlurmGpusLost

  - name: withdrawn data loses no GPU
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 0x9 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 400x9 stale}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="unavailable"}', values: 0x9 stale}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="idle"}', values: 2x9 stale}
    alert_rule_test:
      - {alertname: SlurmGpusLost, eval_time: 60m, exp_alerts: []}
