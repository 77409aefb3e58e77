rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 30m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: a cluster without a target is remembered for a day
    interval: 30m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1 stale}
    promql_expr_test:
      - expr: count by (slurm_cluster) (ALERTS{alertname="SlurmlensAbsent", alertstate="firing"})
        eval_time: 23h30m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 1}]
      - expr: count by (slurm_cluster) (ALERTS{alertname="SlurmlensAbsent", alertstate="firing"})
        eval_time: 25h
        exp_samples: [{labels: '{slurm_cluster="(unknown)"}', value: 1}]

  - name: GPUs that vanish are lost for a day
    interval: 30m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x50}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+1800x50}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 400 360x49}
    promql_expr_test:
      - expr: sum(slurmlens:lost_gpus)
        eval_time: 23h30m
        exp_samples: [{labels: '{}', value: 40}]
      - expr: sum(slurmlens:lost_gpus)
        eval_time: 25h
        exp_samples: [{labels: '{}', value: 0}]
