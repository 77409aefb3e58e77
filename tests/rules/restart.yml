# A restart resets no `for` and resolves no alert. A count of ALERTS is the minutes for which one has fired.
rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: restarts at 3m and 70m, with the jobs back first, then the nodes, then the rest
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x2 0x2 1x63 0x2 1x17}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x2 stale _x2 1x63 stale _x2 1x17 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x2 stale _x2 360x63 stale _x2 4380x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 1x2 stale _x3 1x62 stale _x3 1x16 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 1x2 stale _x2 1x63 stale _x2 1x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="scheduler"}', values: 1x2 stale _x5 1x60 stale _x5 1x14 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 1x2 stale _x5 1x60 stale _x5 1x14 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="closed", state="down"}', values: 1x2 stale _x3 1x62 stale _x3 1x16 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="broken", state="up"}', values: 1x2 stale _x3 1x62 stale _x3 1x16 stale}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="broken", state="unavailable"}', values: 2x2 stale _x3 2x62 stale _x3 2x16 stale}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="unavailable"}', values: 3x2 stale _x3 3x62 stale _x3 3x16 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 40x2 stale _x3 40x62 stale _x3 40x16 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 60x2 stale _x3 60x62 stale _x3 60x16 stale}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 8x2 stale _x3 8x62 stale _x3 8x16 stale}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="stranded"}', values: 8x2 stale _x3 8x62 stale _x3 8x16 stale}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 0x2 stale _x2 0x63 stale _x2 0x17 stale}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="any", reason_class="eligible"}', values: 8x2 stale _x2 8x63 stale _x2 8x17 stale}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 4x2 stale _x5 4x60 stale _x5 4x14 stale}
      - {series: 'slurmlens_failing_node_failed_runs{job="slurmlens", instance="a", node="n1"}', values: 6x2 stale _x5 6x60 stale _x5 6x14 stale}
      - {series: 'slurmlens_controller_queue_size{job="slurmlens", instance="a", queue="dbd"}', values: 2000x2 stale _x5 2000x60 stale _x5 2000x14 stale}
    promql_expr_test:
      # Each fires at its usual time, and in every minute from then on.
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3h]))
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="SlurmNodeFailingJobs"}', value: 86}
          - {labels: '{alertname="SlurmPartitionDown"}', value: 76}
          - {labels: '{alertname="SlurmPartitionUnavailable"}', value: 76}
          - {labels: '{alertname="SlurmControllerQueueGrowing"}', value: 66}
          - {labels: '{alertname="SlurmCpuNodesUnavailable"}', value: 61}
          - {labels: '{alertname="SlurmGpusUnavailable"}', value: 61}
          - {labels: '{alertname="SlurmGpusLost"}', value: 61}
          - {labels: '{alertname="SlurmGpusUnusedWhileJobsWait"}', value: 61}
          - {labels: '{alertname="SlurmGpusStranded"}', value: 31}
          - {labels: '{alertname="SlurmGpusIdleWhileJobsWait"}', value: 31}
      # The dashboards still show the gap.
      - expr: slurmlens:gpus or slurmlens:partition_unused_gpus or slurmlens:failing_node_failed_runs
        eval_time: 71m
        exp_samples: []

  - name: a daemon that stays down is believed for 10 minutes
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x69 0x30}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x69 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x69 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 1x69 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 1x69 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="scheduler"}', values: 1x69 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 1x69 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="closed", state="down"}', values: 1x69 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="broken", state="up"}', values: 1x69 stale}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="broken", state="unavailable"}', values: 2x69 stale}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="unavailable"}', values: 3x69 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 40x69 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 60x69 stale}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 8x69 stale}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="stranded"}', values: 8x69 stale}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 0x69 stale}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="any", reason_class="eligible"}', values: 8x69 stale}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 4x69 stale}
      - {series: 'slurmlens_failing_node_failed_runs{job="slurmlens", instance="a", node="n1"}', values: 6x69 stale}
      - {series: 'slurmlens_controller_queue_size{job="slurmlens", instance="a", queue="dbd"}', values: 2000x69 stale}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing", alertname!="SlurmlensDown"})
        eval_time: 78m
        exp_samples: [{labels: '{}', value: 10}]
      - expr: count by (alertname) (ALERTS)
        eval_time: 80m
        exp_samples: [{labels: '{alertname="SlurmlensDown"}', value: 1}]

  - name: a daemon that keeps restarting and reads nothing is believed no longer
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x100}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x100}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x69 4200+60x30}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 1x69 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 1x69 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="scheduler"}', values: 1x69 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 1x69 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="closed", state="down"}', values: 1x69 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="broken", state="up"}', values: 1x69 stale}
      - {series: 'slurmlens_partition_nodes{job="slurmlens", instance="a", partition="broken", state="unavailable"}', values: 2x69 stale}
      - {series: 'slurmlens_nodes{job="slurmlens", instance="a", kind="cpu", state="unavailable"}', values: 3x69 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 40x69 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 60x69 stale}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 8x69 stale}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="stranded"}', values: 8x69 stale}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 0x69 stale}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="any", reason_class="eligible"}', values: 8x69 stale}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 4x69 stale}
      - {series: 'slurmlens_failing_node_failed_runs{job="slurmlens", instance="a", node="n1"}', values: 6x69 stale}
      - {series: 'slurmlens_controller_queue_size{job="slurmlens", instance="a", queue="dbd"}', values: 2000x69 stale}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 78m
        exp_samples: [{labels: '{}', value: 10}]
      - expr: ALERTS
        eval_time: 80m
        exp_samples: []

  - name: the target itself is gone for three minutes
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="p", state="down"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="fairshare"}', values: 0x39 stale _x2 0x17 stale}
    promql_expr_test:
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3h]))
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="SlurmPartitionDown"}', value: 46}
          - {labels: '{alertname="SlurmlensSourceFailing"}', value: 46}

  - name: what ended before a restart stays ended, and what ended during it ends with the first data
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x39 0x2 1x17}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x39 stale _x2 2580x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="p", state="down"}', values: 1x37 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="p", state="up"}', values: _x38 1x1 stale _x2 1x17 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="q", state="down"}', values: 1x39 stale}
      - {series: 'slurmlens_partition_state{job="slurmlens", instance="a", partition="q", state="up"}', values: _x43 1x17 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 8x39 stale _x2 0x17 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 8x39 stale _x2 16x17 stale}
      - {series: 'slurmlens_failing_node_failed_runs{job="slurmlens", instance="a", node="n1"}', values: 6x37 stale}
    promql_expr_test:
      - expr: sum by (alertname, partition) (ALERTS{alertname!="SlurmlensDown"})
        eval_time: 42m
        exp_samples:
          - {labels: '{alertname="SlurmPartitionDown", partition="q"}', value: 1}
          - {labels: '{alertname="SlurmGpusUnavailable"}', value: 1}
      - expr: ALERTS
        eval_time: 43m
        exp_samples: []

  - name: unused GPUs that are 0 at first after a restart, and later for good
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x39 0x2 1x17}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x39 stale _x2 2580x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 8x39 stale _x2 8x17 stale}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 4x39 stale _x2 0x1 4x10 0x4}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="ana"}', values: 4x39 stale _x2 0x1 4x10 0x4}
    alert_rule_test:
      - alertname: SlurmGpusUnusedWhileJobsWait
        eval_time: 44m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: p, gpu_model: a100}
            exp_annotations:
              summary: "4 a100 GPUs in p are held but unused while jobs wait for them."
              description: "Most unused GPUs, in all partitions: ana (4). Run `slurmlens unused -p p` to list the jobs and their users."
              runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusunusedwhilejobswait
    promql_expr_test:
      # From 30m to 55m.
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3h]))
        eval_time: 60m
        exp_samples: [{labels: '{alertname="SlurmGpusUnusedWhileJobsWait"}', value: 26}]

  - name: idle GPUs on which no job has room raise nothing while that is unknown
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x39 0x2 1x17}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x39 stale _x2 2580x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 1x39 stale _x2 1x17 stale}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 8x39 stale _x2 8x17 stale}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 8x39 stale _x2 8x17 stale}
      - {series: 'slurmlens_partition_waiting_job_fits{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 0x39 stale _x5 0x14 stale}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname!="SlurmlensDown"}[3h])
        eval_time: 60m
        exp_samples: []

  - name: a daemon's own faults last through restarts at 2m and 30m, and end 10 minutes after it does
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x1 0x1 1x25 0x2 1x17 0x19}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x1 stale _ 1x25 stale _x2 1x17 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x1 stale _ 240x25 stale _x2 1980x17 stale}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="jobs"}', values: 0x1 stale _ 0x25 stale _x2 0x17 stale}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 1x1 stale _ 1x25 stale _x2 1x17 stale}
    promql_expr_test:
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3h]))
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="SlurmlensDataStale"}', value: 46}
          - {labels: '{alertname="SlurmlensSourceFailing"}', value: 36}
      - expr: count by (alertname) (ALERTS)
        eval_time: 61m
        exp_samples: [{labels: '{alertname="SlurmlensDown"}', value: 1}]

  - name: a refused reload outlasts failed scrapes, and a restart on mended settings ends it
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x1 0x1 1x25 0x2 1x17}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x1 stale _ 1x25 stale _x2 1x17 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x1 stale _ -9000x25 stale _x2 1980x17 stale}
      - {series: 'slurmlens_config_last_reload_successful{job="slurmlens", instance="a"}', values: 0x1 stale _ 0x25 stale _x2 1x17 stale}
    promql_expr_test:
      # From 5m to 32m.
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3h]))
        eval_time: 50m
        exp_samples: [{labels: '{alertname="SlurmlensReloadRefused"}', value: 28}]

  - name: the controller is down through restarts, after which the daemon takes a minute to find that out
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x1 0x1 1x25 0x2 1x17 0x19}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x1 stale _ 1x25 stale _x2 1x17 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x1 stale _ 240x25 stale _x2 1980x17 stale}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="a"}', values: 1x1 stale _ 0 1x24 stale _x2 0 1x16 stale}
      - {series: 'slurmlens_source_runs_total{job="slurmlens", instance="a", source="nodes"}', values: 9x1 stale _ 0+1x25 stale _x2 0+1x17 stale}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="jobs"}', values: 0x1 stale _ 0x25 stale _x2 0x17 stale}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 1x1 stale _ 1x25 stale _x2 1x17 stale}
    promql_expr_test:
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3h]))
        eval_time: 50m
        exp_samples: [{labels: '{alertname="SlurmControllerDown"}', value: 48}]
      - expr: count by (alertname) (ALERTS)
        eval_time: 61m
        exp_samples: [{labels: '{alertname="SlurmlensDown"}', value: 1}]

  - name: a controller that came back during a restart is up once the daemon has asked
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x9 0x2 1x7}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x9 stale _x2 1x7 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x9 stale _x2 780x7 stale}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="a"}', values: 1x9 stale _x2 0x7 stale}
      - {series: 'slurmlens_source_runs_total{job="slurmlens", instance="a", source="nodes"}', values: 9x9 stale _x2 0+1x7}
    promql_expr_test:
      # From 3m to 13m.
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3h]))
        eval_time: 20m
        exp_samples: [{labels: '{alertname="SlurmControllerDown"}', value: 11}]

  - name: a second daemon that has just started does not vouch for the controller
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x20}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x20 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x20 stale}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="a"}', values: 1x20}
      - {series: 'up{job="slurmlens", instance="b"}', values: _x10 1x10}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: _x10 1x10}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="b"}', values: _x10 0 1x9}
      - {series: 'slurmlens_source_runs_total{job="slurmlens", instance="b", source="nodes"}', values: _x10 0+1x10}
    promql_expr_test:
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3h]))
        eval_time: 20m
        exp_samples: [{labels: '{alertname="SlurmControllerDown"}', value: 18}]

  - name: a daemon that dies does not hide the other's stale data
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x9 0x10}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x9 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x9 stale}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 0x9 stale}
      - {series: 'up{job="slurmlens", instance="b"}', values: 1x20}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x20 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="b"}', values: -9000x20 stale}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="b", source="jobs"}', values: 1x20}
    promql_expr_test:
      # From 15m.
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing", alertname="SlurmlensDataStale"}[3h]))
        eval_time: 20m
        exp_samples: [{labels: '{alertname="SlurmlensDataStale"}', value: 6}]
