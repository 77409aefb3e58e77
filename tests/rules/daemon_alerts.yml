rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: a daemon that dies keeps its cluster, and one that never answered has none
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x9 stale}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x9 0x110}
      - {series: 'up{job="slurmlens", instance="b"}', values: 0x99 stale}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="c", slurm_cluster="lab"}', values: 1x120}
      - {series: 'up{job="slurmlens", instance="c"}', values: 1x120}
      - {series: 'up{job="node", instance="d"}', values: 0x120}
    alert_rule_test:
      - {alertname: SlurmlensDown, eval_time: 4m, exp_alerts: []}
      - alertname: SlurmlensDown
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, job: slurmlens, instance: a}
            exp_annotations:
              summary: "Prometheus cannot scrape a."
              <<: &SlurmlensDown
                description: "Read `systemctl status slurmlensd` on that host."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensdown
          - exp_labels: {severity: warning, slurm_cluster: (unknown), job: slurmlens, instance: b}
            exp_annotations:
              summary: "Prometheus cannot scrape b."
              <<: *SlurmlensDown
      - alertname: SlurmlensDown
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, job: slurmlens, instance: a}
            exp_annotations:
              summary: "Prometheus cannot scrape a."
              <<: *SlurmlensDown

  - name: data is stale only when it is so on every daemon
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 1x60}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="b", source="jobs"}', values: 0x19 1x40}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="licenses"}', values: 1x60}
    alert_rule_test:
      - {alertname: SlurmlensDataStale, eval_time: 24m, exp_alerts: []}
      - alertname: SlurmlensDataStale
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab, source: jobs}
            exp_annotations:
              summary: "No daemon of lab has fresh data from the source jobs."
              <<: &SlurmlensDataStale
                description: "Read the error in `slurmlens status`."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensdatastale

  - name: a daemon that has never reached Slurm is reported
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster=""}', values: 1x120}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="layout"}', values: 1x60}
    alert_rule_test:
      - alertname: SlurmlensDataStale
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: (unknown), source: layout}
            exp_annotations:
              summary: "No daemon of (unknown) has fresh data from the source layout."
              <<: *SlurmlensDataStale

  - name: a source that keeps failing, but not one that recovers
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="fairshare"}', values: 0x60}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="jobs"}', values: 0x9 1 0x9 1x40}
    alert_rule_test:
      - {alertname: SlurmlensSourceFailing, eval_time: 14m, exp_alerts: []}
      - alertname: SlurmlensSourceFailing
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, job: slurmlens, instance: a, source: fairshare}
            exp_annotations:
              summary: "a cannot read the source fairshare."
              <<: &SlurmlensSourceFailing
                description: "Read the error in `slurmlens status` on that host."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlenssourcefailing

  - name: a refused reload, until one succeeds
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_config_last_reload_successful{job="slurmlens", instance="a"}', values: 1x9 0x9 1x9}
    alert_rule_test:
      - {alertname: SlurmlensReloadRefused, eval_time: 9m, exp_alerts: []}
      - alertname: SlurmlensReloadRefused
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, job: slurmlens, instance: a}
            exp_annotations:
              summary: "a refused its new configuration and runs on the old one."
              <<: &SlurmlensReloadRefused
                description: "Read the reason after `not reloaded` in `journalctl -u slurmlensd`."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensreloadrefused
      - {alertname: SlurmlensReloadRefused, eval_time: 20m, exp_alerts: []}

  - name: a daemon that was late to name its cluster keeps it too
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: _x3 1x3 stale}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x6 0x20}
    promql_expr_test:
      - expr: sum by (slurm_cluster) (slurmlens:daemon_up)
        eval_time: 20m
        exp_samples: [{labels: '{slurm_cluster="lab"}', value: 0}]

  - name: the only target disappears
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x9 stale}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x9 stale}
    alert_rule_test:
      - {alertname: SlurmlensAbsent, eval_time: 14m, exp_alerts: []}
      - alertname: SlurmlensAbsent
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab}
            exp_annotations:
              summary: "Prometheus has no target for a daemon of lab."
              <<: &SlurmlensAbsent
                description: "Look for the daemon on Prometheus's page of targets."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensabsent
      - {alertname: SlurmlensDown, eval_time: 15m, exp_alerts: []}

  - name: one cluster loses its only target, and another one of two
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x9 stale}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x9 stale}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="other"}', values: 1x9 stale}
      - {series: 'up{job="slurmlens", instance="b"}', values: 1x9 stale}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="c", slurm_cluster="other"}', values: 1x60}
      - {series: 'up{job="slurmlens", instance="c"}', values: 1x60}
    alert_rule_test:
      - alertname: SlurmlensAbsent
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab}
            exp_annotations:
              summary: "Prometheus has no target for a daemon of lab."
              <<: *SlurmlensAbsent

  - name: there has never been a daemon
    interval: 1m
    input_series:
      - {series: 'up{job="node", instance="d"}', values: 1x60}
    alert_rule_test:
      - alertname: SlurmlensAbsent
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: (unknown)}
            exp_annotations:
              summary: "Prometheus has no target for a daemon of (unknown)."
              <<: *SlurmlensAbsent

  - name: a target that is down is not absent
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x9 stale}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x9 0x110}
    alert_rule_test:
      - {alertname: SlurmlensAbsent, eval_time: 100m, exp_alerts: []}
