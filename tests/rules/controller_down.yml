rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: it stands for the stale and failing sources, but not for gpu_usage
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x60}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x60}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="a"}', values: 1x60}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="jobs"}', values: 0x60}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 1x60}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x60}
      - {series: 'up{job="slurmlens", instance="b"}', values: 1x60}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="b"}', values: 1x60}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="b", source="jobs"}', values: 0x60}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="b", source="jobs"}', values: 1x60}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="gpu_usage"}', values: 0x60}
    alert_rule_test:
      - {alertname: SlurmControllerDown, eval_time: 2m, exp_alerts: []}
      - alertname: SlurmControllerDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab}
            exp_annotations:
              summary: "No daemon of lab can reach slurmctld."
              <<: &SlurmControllerDown
                description: "Run `scontrol ping`, then read slurmctld's log."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmcontrollerdown
      - {alertname: SlurmlensDataStale, eval_time: 5m, exp_alerts: []}
      - {alertname: SlurmlensDataStale, eval_time: 30m, exp_alerts: []}
      - alertname: SlurmlensSourceFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, job: slurmlens, instance: a, source: gpu_usage}
            exp_annotations:
              summary: "a cannot read the source gpu_usage."
              <<: &SlurmlensSourceFailing
                description: "Read the error in `slurmlens status` on that host."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlenssourcefailing

  - name: another cause raises the others, even while another cluster's controller is down
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x60}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x60}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="a"}', values: 1x60}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="jobs"}', values: 0x60}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 1x60}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="other"}', values: 1x60}
      - {series: 'up{job="slurmlens", instance="b"}', values: 1x60}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="b"}', values: 0x60}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="b", source="jobs"}', values: 0x60}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="b", source="jobs"}', values: 1x60}
    alert_rule_test:
      - alertname: SlurmControllerDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab}
            exp_annotations:
              summary: "No daemon of lab can reach slurmctld."
              <<: *SlurmControllerDown
      - alertname: SlurmlensDataStale
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: other, source: jobs}
            exp_annotations:
              summary: "No daemon of other has fresh data from the source jobs."
              <<: &SlurmlensDataStale
                description: "Read the error in `slurmlens status`."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensdatastale
      - alertname: SlurmlensSourceFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: other, job: slurmlens, instance: b, source: jobs}
            exp_annotations:
              summary: "b cannot read the source jobs."
              <<: *SlurmlensSourceFailing

  - name: the others are silent from the evaluation in which it fires, and return when it ends
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x60}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x60}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="a"}', values: 0x19 1x9 0x30}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="jobs"}', values: 0x60}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 1x60}
    alert_rule_test:
      - alertname: SlurmlensDataStale
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab, source: jobs}
            exp_annotations:
              summary: "No daemon of lab has fresh data from the source jobs."
              <<: *SlurmlensDataStale
      - alertname: SlurmlensSourceFailing
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, job: slurmlens, instance: a, source: jobs}
            exp_annotations:
              summary: "a cannot read the source jobs."
              <<: *SlurmlensSourceFailing
      - {alertname: SlurmlensDataStale, eval_time: 23m, exp_alerts: []}
      - {alertname: SlurmlensSourceFailing, eval_time: 23m, exp_alerts: []}
      - {alertname: SlurmControllerDown, eval_time: 30m, exp_alerts: []}
      - alertname: SlurmlensDataStale
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab, source: jobs}
            exp_annotations:
              summary: "No daemon of lab has fresh data from the source jobs."
              <<: *SlurmlensDataStale
      - alertname: SlurmlensSourceFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, job: slurmlens, instance: a, source: jobs}
            exp_annotations:
              summary: "a cannot read the source jobs."
              <<: *SlurmlensSourceFailing

  - name: one daemon still reaches the controller
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x60}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x60}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="a"}', values: 1x60}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="jobs"}', values: 0x60}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 1x60}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x60}
      - {series: 'up{job="slurmlens", instance="b"}', values: 1x60}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="b"}', values: 0x60}
    alert_rule_test:
      - {alertname: SlurmControllerDown, eval_time: 15m, exp_alerts: []}
      - alertname: SlurmlensSourceFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, job: slurmlens, instance: a, source: jobs}
            exp_annotations:
              summary: "a cannot read the source jobs."
              <<: *SlurmlensSourceFailing

  - name: a daemon without the metric prevents it, until it is no longer scraped
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x60}
      - {series: 'up{job="slurmlens", instance="a"}', values: 1x60}
      - {series: 'slurmlens_slurmctld_unreachable{job="slurmlens", instance="a"}', values: 1x60}
      - {series: 'slurmlens_source_up{job="slurmlens", instance="a", source="jobs"}', values: 0x60}
      - {series: 'slurmlens_source_stale{job="slurmlens", instance="a", source="jobs"}', values: 1x60}
      - {series: 'slurmlens_build_info{job="slurmlens", instance="b", slurm_cluster="lab"}', values: 1x9 stale}
      - {series: 'up{job="slurmlens", instance="b"}', values: 1x9 0x50}
    alert_rule_test:
      - {alertname: SlurmControllerDown, eval_time: 12m, exp_alerts: []}
      - alertname: SlurmControllerDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab}
            exp_annotations:
              summary: "No daemon of lab can reach slurmctld."
              <<: *SlurmControllerDown
