rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: private jobs wait for any model, until the measurements go stale
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 0+60x120}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="gpu_usage"}', values: 0x39 1x20}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 4x60}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="h100"}', values: 0x60}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 0x60}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="h100", state="idle"}', values: 0x60}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="any", reason_class="eligible"}', values: 16x60}
    alert_rule_test:
      - {alertname: SlurmGpusUnusedWhileJobsWait, eval_time: 29m, exp_alerts: []}
      - alertname: SlurmGpusUnusedWhileJobsWait
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: p, gpu_model: a100}
            exp_annotations:
              summary: "4 a100 GPUs in p are held but unused while jobs wait for them."
              <<: &SlurmGpusUnusedWhileJobsWait
                description: "Run `slurmlens unused -p p` to list the jobs and their users."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusunusedwhilejobswait
      - {alertname: SlurmGpusUnusedWhileJobsWait, eval_time: 40m, exp_alerts: []}

  - name: it names the five users of its cluster with the most unused GPUs
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x30}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x30}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 0+60x30}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 4x30}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 8x30}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="ana"}', values: 2x30}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="ben"}', values: 6x30}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="cai"}', values: 1x30}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="dev"}', values: 3x30}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="eva"}', values: 4x30}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="fay"}', values: 5x30}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="(other)"}', values: 9x30}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="other"}', values: 1x30}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="b", source="gpu_usage"}', values: 0+60x30}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="b", user="zoe"}', values: 8x30}
    alert_rule_test:
      - alertname: SlurmGpusUnusedWhileJobsWait
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: p, gpu_model: a100}
            exp_annotations:
              summary: "4 a100 GPUs in p are held but unused while jobs wait for them."
              description: "Most unused GPUs, in all partitions: ana (2), ben (6), dev (3), eva (4), fay (5).
                Run `slurmlens unused -p p` to list the jobs and their users."
              runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusunusedwhilejobswait

  - name: jobs wait for another model, in another partition, or at a limit
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 0+60x120}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 4x60}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 0x60}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="limit"}', values: 8x60}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="h100", reason_class="eligible"}', values: 8x60}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="q", gpu_model="a100", reason_class="eligible"}', values: 8x60}
    alert_rule_test:
      - {alertname: SlurmGpusUnusedWhileJobsWait, eval_time: 60m, exp_alerts: []}

  - name: 30 minutes of stale measurements and 30 of stale jobs add no hours
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 0+60x120}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="gpu_usage"}', values: 0x10 1x29 0x79}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 0x60 1x29 0x29}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="ana"}', values: 4x120}
      - {series: 'slurmlens_account_unused_gpus{job="slurmlens", instance="a", account="nlp"}', values: 4x120}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 4x120}
      - {series: 'slurmlens_measured_gpus{job="slurmlens", instance="a"}', values: 16x120}
    promql_expr_test:
      - expr: round(sum_over_time(slurmlens:user_unused_gpu_hours[1d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab", user="ana"}', value: 4}]
      - expr: round(sum_over_time(slurmlens:account_unused_gpu_hours[1d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab", account="nlp"}', value: 4}]
      - expr: round(sum_over_time(slurmlens:partition_unused_gpu_hours[1d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab", partition="p", gpu_model="a100"}', value: 4}]
      - expr: round(sum_over_time(slurmlens:gpu_usage_observed_hours[1d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 1}]

  - name: two daemons count once, and each stands in while the other is stale
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="gpu_usage"}', values: 0+60x120}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="gpu_usage"}', values: 0x10 1x29 0x79}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 0x120}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="a", user="ana"}', values: 4x120}
      - {series: 'slurmlens_account_unused_gpus{job="slurmlens", instance="a", account="nlp"}', values: 4x120}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 4x120}
      - {series: 'slurmlens_measured_gpus{job="slurmlens", instance="a"}', values: 16x120}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="b", source="gpu_usage"}', values: 0+60x120}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="b", source="gpu_usage"}', values: 0x120}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="b", source="jobs"}', values: 0x60 1x29 0x29}
      - {series: 'slurmlens_user_unused_gpus{job="slurmlens", instance="b", user="ana"}', values: 4x120}
      - {series: 'slurmlens_account_unused_gpus{job="slurmlens", instance="b", account="nlp"}', values: 4x120}
      - {series: 'slurmlens_partition_unused_gpus{job="slurmlens", instance="b", partition="p", gpu_model="a100"}', values: 4x120}
      - {series: 'slurmlens_measured_gpus{job="slurmlens", instance="b"}', values: 16x120}
    promql_expr_test:
      - expr: round(sum_over_time(slurmlens:user_unused_gpu_hours[1d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab", user="ana"}', value: 8}]
      - expr: round(sum_over_time(slurmlens:account_unused_gpu_hours[1d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab", account="nlp"}', value: 8}]
      - expr: round(sum_over_time(slurmlens:partition_unused_gpu_hours[1d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab", partition="p", gpu_model="a100"}', value: 8}]
      - expr: round(sum_over_time(slurmlens:gpu_usage_observed_hours[1d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 2}]
