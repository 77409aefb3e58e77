rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: counts before and after a restart add up, even if the counter does not fall
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x19 1200x40}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x60}
      - {series: 'slurmlens_ended_gpu_seconds_total{job="slurmlens", instance="a", partition="p", outcome="failed"}', values: 0x9 7200x9 stale _x2 10800x37}
      - {series: 'slurmlens_ended_gpu_use_seconds_total{job="slurmlens", instance="a", partition="p", use="low"}', values: 0x9 7200x9 stale _x2 10800x37}
      - {series: 'slurmlens_preemptions_total{job="slurmlens", instance="a", partition="p"}', values: 0x9 2x9 stale _x2 3x37}
    promql_expr_test:
      - expr: sum by (instance) (sum_over_time(slurmlens:ended_gpu_hours:new[1d]))
        eval_time: 60m
        exp_samples: [{labels: '{instance="a"}', value: 5}]
      - expr: sum by (instance) (sum_over_time(slurmlens:ended_gpu_use_hours:new[1d]))
        eval_time: 60m
        exp_samples: [{labels: '{instance="a"}', value: 5}]
      - expr: sum by (instance) (sum_over_time(slurmlens:preemptions:new[1d]))
        eval_time: 60m
        exp_samples: [{labels: '{instance="a"}', value: 5}]

  - name: what was counted before the rules saw it is left out, and no growth is 0
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x60}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x60}
      - {series: 'slurmlens_ended_gpu_seconds_total{job="slurmlens", instance="a", partition="p", outcome="failed"}', values: _x20 360000x40}
      - {series: 'slurmlens_ended_gpu_use_seconds_total{job="slurmlens", instance="a", partition="p", use="low"}', values: _x20 360000x40}
      - {series: 'slurmlens_preemptions_total{job="slurmlens", instance="a", partition="p"}', values: _x20 100x40}
    promql_expr_test:
      - expr: sum by (instance) (sum_over_time(slurmlens:ended_gpu_hours:new[1d]))
        eval_time: 60m
        exp_samples: [{labels: '{instance="a"}', value: 0}]
      - expr: sum by (instance) (sum_over_time(slurmlens:ended_gpu_use_hours:new[1d]))
        eval_time: 60m
        exp_samples: [{labels: '{instance="a"}', value: 0}]
      - expr: sum by (instance) (sum_over_time(slurmlens:preemptions:new[1d]))
        eval_time: 60m
        exp_samples: [{labels: '{instance="a"}', value: 0}]

  - name: each daemon has a sum of its own
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x60}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x60}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="b"}', values: 0x60}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="b", gpu_model="any", reason_class="eligible"}', values: 0x60}
      - {series: 'slurmlens_ended_gpu_seconds_total{job="slurmlens", instance="a", partition="p", outcome="failed"}', values: 0x9 7200x50}
      - {series: 'slurmlens_ended_gpu_use_seconds_total{job="slurmlens", instance="a", partition="p", use="low"}', values: 0x9 7200x50}
      - {series: 'slurmlens_preemptions_total{job="slurmlens", instance="a", partition="p"}', values: 0x9 2x50}
      - {series: 'slurmlens_ended_gpu_seconds_total{job="slurmlens", instance="b", partition="p", outcome="failed"}', values: 25200x10 32400x49}
      - {series: 'slurmlens_ended_gpu_use_seconds_total{job="slurmlens", instance="b", partition="p", use="low"}', values: 25200x10 32400x49}
      - {series: 'slurmlens_preemptions_total{job="slurmlens", instance="b", partition="p"}', values: 7x10 9x49}
    promql_expr_test:
      - expr: sum by (instance) (sum_over_time(slurmlens:ended_gpu_hours:new[1d]))
        eval_time: 60m
        exp_samples:
          - {labels: '{instance="a"}', value: 2}
          - {labels: '{instance="b"}', value: 2}
      - expr: sum by (instance) (sum_over_time(slurmlens:ended_gpu_use_hours:new[1d]))
        eval_time: 60m
        exp_samples:
          - {labels: '{instance="a"}', value: 2}
          - {labels: '{instance="b"}', value: 2}
      - expr: sum by (instance) (sum_over_time(slurmlens:preemptions:new[1d]))
        eval_time: 60m
        exp_samples:
          - {labels: '{instance="a"}', value: 2}
          - {labels: '{instance="b"}', value: 2}
