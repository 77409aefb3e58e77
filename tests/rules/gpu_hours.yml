rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: 8 GPUs for 15 minutes, twice, are 4 hours, where an average would give 16
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x120}
      - {series: 'slurmlens_account_gpus{job="slurmlens", instance="a", account="nlp", partition="p", gpu_model="a100", state="running"}', values: _x10 8x14 stale _x40 8x14 stale}
      - {series: 'slurmlens_account_gpus{job="slurmlens", instance="a", account="nlp", partition="p", gpu_model="a100", state="pending"}', values: 100x120}
      - {series: 'slurmlens_account_gpus{job="slurmlens", instance="a", account="vision", partition="p", gpu_model="a100", state="running"}', values: 1x120}
      - {series: 'slurmlens_account_gpus{job="slurmlens", instance="a", account="vision", partition="q", gpu_model="a100", state="running"}', values: 2x120}
      - {series: 'slurmlens_account_gpus{job="slurmlens", instance="a", account="vision", partition="p", gpu_model="h100", state="running"}', values: 4x120}
    promql_expr_test:
      - expr: round(sum_over_time(slurmlens:account_gpu_hours[30d]), 0.001)
        eval_time: 120m
        exp_samples:
          - {labels: '{slurm_cluster="lab", account="nlp", gpu_model="a100"}', value: 4}
          - {labels: '{slurm_cluster="lab", account="vision", gpu_model="a100"}', value: 6}
          - {labels: '{slurm_cluster="lab", account="vision", gpu_model="h100"}', value: 8}
      - expr: round(sum_over_time(slurmlens:observed_hours[30d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 2}]

  - name: two daemons that take turns count once
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="b", source="jobs"}', values: 30+59x59 4000+60x60}
      - {series: 'slurmlens_account_gpus{job="slurmlens", instance="a", account="nlp", partition="p", gpu_model="a100", state="running"}', values: 8x120}
      - {series: 'slurmlens_account_gpus{job="slurmlens", instance="b", account="nlp", partition="p", gpu_model="a100", state="running"}', values: 8x120}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x120}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="b", gpu_model="any", reason_class="eligible"}', values: 0x120}
    promql_expr_test:
      - expr: round(sum_over_time(slurmlens:account_gpu_hours[30d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab", account="nlp", gpu_model="a100"}', value: 16}]
      - expr: round(sum_over_time(slurmlens:observed_hours[30d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 2}]

  - name: an outage of 30 minutes is in neither the hours nor the time covered
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_account_gpus{job="slurmlens", instance="a", account="nlp", partition="p", gpu_model="a100", state="running"}', values: 8x30 stale _x29 8x59}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x30 stale _x29 0x59}
    promql_expr_test:
      - expr: round(sum_over_time(slurmlens:account_gpu_hours[30d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab", account="nlp", gpu_model="a100"}', value: 12}]
      - expr: round(sum_over_time(slurmlens:observed_hours[30d]), 0.001)
        eval_time: 120m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 1.5}]
