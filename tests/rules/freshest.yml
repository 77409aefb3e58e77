rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: each source comes from the daemon that read it last
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 10 10 130}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="b", source="nodes"}', values: 0 70 70}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 3x2}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="b", gpu_model="a100", state="idle"}', values: 5x2}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="b", source="jobs"}', values: 10}
      - {series: 'slurmlens_user_gpus{job="slurmlens", instance="a", user="ana", state="running"}', values: 7}
      - {series: 'slurmlens_user_gpus{job="slurmlens", instance="b", user="ana", state="running"}', values: 9}
    promql_expr_test:
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 0m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 3}]
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 1m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 5}]
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 2m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 3}]
      - expr: sum(slurmlens:user_gpus)
        eval_time: 0m
        exp_samples: [{labels: '{}', value: 9}]

  - name: a tie counts once
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="b", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 8x9}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="b", gpu_model="a100", state="idle"}', values: 8x9}
    promql_expr_test:
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 5m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 8}]
      - expr: count(slurmlens:freshest)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 1}]

  - name: the other takes over at once when the freshest dies, and then there is no data
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x4 stale}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x9 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 10+60x4 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="b", source="nodes"}', values: 0+60x9 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 3x4 stale}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="b", gpu_model="a100", state="idle"}', values: 5x9 stale}
    promql_expr_test:
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 4m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 3}]
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 5m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 5}]
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 10m
        exp_samples: []

  - name: withdrawn data is no data
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0x20}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 3x14 stale}
    promql_expr_test:
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 14m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 3}]
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 15m
        exp_samples: []
      - expr: sum(slurmlens:source_age_seconds)
        eval_time: 15m
        exp_samples: [{labels: '{}', value: 900}]

  - name: clusters stay apart, and a daemon of no known cluster adds nothing
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="other"}', values: 1x120}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="c", slurm_cluster=""}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="b", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="c", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 3x9}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="b", gpu_model="a100", state="idle"}', values: 5x9}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="c", gpu_model="a100", state="idle"}', values: 3x9}
    promql_expr_test:
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 5m
        exp_samples:
          - {labels: '{slurm_cluster="lab"}', value: 3}
          - {labels: '{slurm_cluster="other"}', value: 5}

  - name: an upgrade that leaves two build_info series counts once
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab", version="1"}', values: 1x4}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab", version="2"}', values: _x5 1x4}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="idle"}', values: 3x9}
    promql_expr_test:
      - expr: sum by (slurm_cluster) (slurmlens:gpus)
        eval_time: 6m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 3}]
