# Alerts, built on rules.yml. docs/operations.md says what to do for each.
groups:
  - name: slurmlens-daemon
    rules:
      - alert: SlurmlensDown
        expr: slurmlens:daemon_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.instance }}."

      # While one daemon has fresh data the dashboards are right, so this takes all of them.
      - alert: SlurmlensDataStale
        expr: |
          min by (slurm_cluster, source) (
            slurmlens_source_stale{source=~"nodes|jobs|layout"}
            * on (job, instance) group_left (slurm_cluster) slurmlens:daemon
          ) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No daemon of {{ $labels.slurm_cluster }} has fresh data from the source {{ $labels.source }}."

      - alert: SlurmlensSourceFailing
        expr: slurmlens_source_up * on (job, instance) group_left (slurm_cluster) slurmlens:daemon == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot read the source {{ $labels.source }}."

      - alert: SlurmlensReloadRefused
        expr: |
          slurmlens_config_last_reload_successful
          * on (job, instance) group_left (slurm_cluster) slurmlens:daemon == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new configuration and runs on the old one."

  - name: slurmlens-cluster
    rules:
      - alert: SlurmGpusUnavailable
        expr: |
          sum by (slurm_cluster, gpu_model) (slurmlens:gpus{state="unavailable"})
          / sum by (slurm_cluster, gpu_model) (slurmlens:gpus) > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the {{ $labels.gpu_model }} GPUs of {{ $labels.slurm_cluster }} are unavailable."

      # A few GPUs beside a larger job are ordinary. These two need as many as the waiting jobs
      # want of that model in that partition, or a large node's worth.
      - alert: SlurmGpusStranded
        expr: |
          sum without (state) (slurmlens:partition_gpus{state="stranded"})
          >= clamp_max(slurmlens:partition_wanted_gpus > 0, 8)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.gpu_model }} GPUs in {{ $labels.partition }} lack a free CPU or memory while jobs wait for them."

      - alert: SlurmGpusIdleWhileJobsWait
        expr: |
          sum without (state) (slurmlens:partition_gpus{state="idle"})
          >= clamp_max(slurmlens:partition_wanted_gpus > 0, 8)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.gpu_model }} GPUs in {{ $labels.partition }} are idle while jobs wait for them."

      # Needs `--sources scheduler`. Level counts too: the dbd queue stops growing at MaxDBDMsgs.
      - alert: SlurmControllerQueueGrowing
        expr: |
          (slurmlens:controller_queue_size > 100) >= (slurmlens:controller_queue_size offset 10m)
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.queue }} queue of {{ $labels.slurm_cluster }}'s controller holds {{ $value }} messages and is not shrinking."
