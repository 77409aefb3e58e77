rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: it fires while the daemon lists the node
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'slurmlens_failing_node_failed_runs{job="slurmlens", instance="a", node="n1"}', values: _x10 4x19 stale}
    alert_rule_test:
      - {alertname: SlurmNodeFailingJobs, eval_time: 14m, exp_alerts: []}
      - alertname: SlurmNodeFailingJobs
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, node: n1}
            exp_annotations:
              summary: "4 runs have failed on n1 of lab, more than their users' runs do elsewhere."
              description: "Read the evidence in `slurmlens nodes --failing`, then drain the node."
              runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmnodefailingjobs
      - alertname: SlurmNodeFailingJobs
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, node: n1}
            exp_annotations:
              summary: "4 runs have failed on n1 of lab, more than their users' runs do elsewhere."
              description: "Read the evidence in `slurmlens nodes --failing`, then drain the node."
              runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmnodefailingjobs
      - {alertname: SlurmNodeFailingJobs, eval_time: 30m, exp_alerts: []}

  - name: failures that the daemon does not hold against the node raise nothing
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: 0x60}
      - {series: 'slurmlens_pending_gpus{job="slurmlens", instance="a", gpu_model="any", reason_class="eligible"}', values: 0x60}
      - {series: 'slurmlens_failing_nodes{job="slurmlens", instance="a"}', values: 0x60}
      - {series: 'slurmlens_node_job_failures_total{job="slurmlens", instance="a", node="n1", state="failed"}', values: _x10 60x50}
    alert_rule_test:
      - {alertname: SlurmNodeFailingJobs, eval_time: 30m, exp_alerts: []}
    promql_expr_test:
      - expr: sum by (node) (slurmlens:node_job_failures:increase1h)
        eval_time: 30m
        exp_samples: [{labels: '{node="n1"}', value: 60}]

  - name: draining ends it, and after the node is resumed it takes a new failure
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x180}
      - {series: 'slurmlens_failing_node_failed_runs{job="slurmlens", instance="a", node="n1"}', values: 4x14 5x84 4x49 5x30}
      - {series: 'slurmlens_node_down_since_timestamp_seconds{job="slurmlens", instance="a", node="n1", state="drained", reason_class="other"}', values: _x10 600x19 stale}
      - {series: 'slurmlens_node_down_since_timestamp_seconds{job="slurmlens", instance="a", node="n2", state="drained", reason_class="other"}', values: 0x180}
    alert_rule_test:
      - alertname: SlurmNodeFailingJobs
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, node: n1}
            exp_annotations:
              summary: "4 runs have failed on n1 of lab, more than their users' runs do elsewhere."
              description: "Read the evidence in `slurmlens nodes --failing`, then drain the node."
              runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmnodefailingjobs
      - {alertname: SlurmNodeFailingJobs, eval_time: 10m, exp_alerts: []}
      - alertname: SlurmNodeFailingJobs
        eval_time: 155m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, node: n1}
            exp_annotations:
              summary: "5 runs have failed on n1 of lab, more than their users' runs do elsewhere."
              description: "Read the evidence in `slurmlens nodes --failing`, then drain the node."
              runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmnodefailingjobs
    promql_expr_test:
      # From 5m to 9m. At 100m an old failure leaves the 7 days, and at 150m there is a new one.
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[3h]))
        eval_time: 154m
        exp_samples: [{labels: '{alertname="SlurmNodeFailingJobs"}', value: 5}]

  - name: a restart does not raise it for a drained node
    interval: 1m
    input_series:
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x19 0x2 1x37}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x19 stale _x2 1x37 stale}
      - {series: 'process_start_time_seconds{job="slurmlens", instance="a"}', values: -9000x19 stale _x2 1380x37 stale}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 1x19 stale _x9 1x30 stale}
      - {series: 'slurmlens_failing_node_failed_runs{job="slurmlens", instance="a", node="n1"}', values: 4x19 stale _x2 4x37 stale}
      - {series: 'slurmlens_node_down_since_timestamp_seconds{job="slurmlens", instance="a", node="n1", state="drained", reason_class="other"}', values: 0x19 stale _x9 0x30 stale}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname!="SlurmlensDown"}[3h])
        eval_time: 60m
        exp_samples: []

  - name: two daemons raise it once, also if only one lists the node
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x180}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x180}
      - {series: 'slurmlens_failing_nodes{job="slurmlens", instance="a"}', values: 1x9 0x20}
      - {series: 'slurmlens_failing_node_failed_runs{job="slurmlens", instance="a", node="n1"}', values: 4x9 stale}
      - {series: 'slurmlens_failing_nodes{job="slurmlens", instance="b"}', values: 1x30}
      - {series: 'slurmlens_failing_node_failed_runs{job="slurmlens", instance="b", node="n1"}', values: 5x30}
    alert_rule_test:
      - alertname: SlurmNodeFailingJobs
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, node: n1}
            exp_annotations:
              summary: "5 runs have failed on n1 of lab, more than their users' runs do elsewhere."
              description: "Read the evidence in `slurmlens nodes --failing`, then drain the node."
              runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmnodefailingjobs
      - alertname: SlurmNodeFailingJobs
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, node: n1}
            exp_annotations:
              summary: "5 runs have failed on n1 of lab, more than their users' runs do elsewhere."
              description: "Read the evidence in `slurmlens nodes --failing`, then drain the node."
              runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmnodefailingjobs
    promql_expr_test:
      - expr: sum(slurmlens:failing_nodes)
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: sum(slurmlens:failing_nodes)
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]
