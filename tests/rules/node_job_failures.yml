rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: a counter that first appears at 10 counts for an hour
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x180}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x180}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="failed"}', values: _x10 10x100}
    promql_expr_test:
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 9m
        exp_samples: []
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 10m
        exp_samples: [{labels: '{node="n1"}', value: 10}]
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 69m
        exp_samples: [{labels: '{node="n1"}', value: 10}]
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 71m
        exp_samples: []

  - name: kinds of failure add up, except those that are not the node's fault
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x180}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x180}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="failed"}', values: _x10 9x60}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="node_fail"}', values: _x30 1x40}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="timeout"}', values: _x10 20x60}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="out_of_memory"}', values: _x10 20x60}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="preempted"}', values: _x10 20x60}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="deadline"}', values: _x10 20x60}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="(other)", state="failed"}', values: _x10 90x60}
    promql_expr_test:
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 29m
        exp_samples: [{labels: '{node="n1"}', value: 9}]
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 30m
        exp_samples: [{labels: '{node="n1"}', value: 10}]

  - name: two daemons count a job once, though one sees it later
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x180}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x180}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x180}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="b"}', values: 0x180}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="b", gpu_model="any", reason_class="eligible"}', values: 0x180}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="failed"}', values: _x10 6x30}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="b", node="n1", state="failed"}', values: _x11 6x30}
    promql_expr_test:
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 30m
        exp_samples: [{labels: '{node="n1"}', value: 6}]

  - name: failures before and after a restart add up, even if the counter does not fall
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x19 1200x60}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x180}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="failed"}', values: _x10 6x9 6x30}
    promql_expr_test:
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 19m
        exp_samples: [{labels: '{node="n1"}', value: 6}]
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 20m
        exp_samples: [{labels: '{node="n1"}', value: 12}]

  - name: a restart brings no old failure back
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x99 6000x80}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x180}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="failed"}', values: _x10 50x89 stale _x4 2x30}
    promql_expr_test:
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 120m
        exp_samples: [{labels: '{node="n1"}', value: 2}]

  - name: what a daemon counted before Prometheus first saw it is left out
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x180}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x180}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="failed"}', values: 500x19 503x20}
    promql_expr_test:
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 30m
        exp_samples: [{labels: '{node="n1"}', value: 3}]

  - name: a counter that is withdrawn and returns is not new
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x180}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x9 stale _x4 0x9 stale _x29 0x30}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="failed"}', values: 500x9 stale _x4 502x9 stale _x29 502x30}
    promql_expr_test:
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 65m
        exp_samples: [{labels: '{node="n1"}', value: 2}]
