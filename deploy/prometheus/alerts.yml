# Alerts, built on rules.yml. Each runbook_url leads to what to do, in docs/alerts.md.
groups:
  - name: slurmlens-daemon
    rules:
      - alert: SlurmlensDown
        expr: slurmlens:daemon_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.instance }}."
          description: "Read `systemctl status slurmlensd` on that host."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensdown

      # A target that is gone has no `up` for SlurmlensDown to read.
      - alert: SlurmlensAbsent
        expr: |
          (
            group by (slurm_cluster) (last_over_time(slurmlens:daemon{slurm_cluster!="(unknown)"}[1d]))
            or on () label_replace(absent(slurmlens:daemon), "slurm_cluster", "(unknown)", "", "")
          )
          unless on (slurm_cluster) slurmlens:daemon
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus has no target for a daemon of {{ $labels.slurm_cluster }}."
          description: "Look for the daemon on Prometheus's page of targets."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensabsent

      # The next two alerts are silent while this one fires. So it must come before them in this
      # group, and have a shorter `for`.
      - alert: SlurmControllerDown
        expr: |
          group by (slurm_cluster) (slurmlens:daemon and on (job, instance) slurmlens_slurmctld_unreachable == 1)
          unless on (slurm_cluster) (
            slurmlens:daemon_up == 1 unless on (job, instance) slurmlens_slurmctld_unreachable == 1
          )
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "No daemon of {{ $labels.slurm_cluster }} can reach slurmctld."
          description: "Run `scontrol ping`, then read slurmctld's log."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmcontrollerdown

      # While one daemon has fresh data the dashboards are right, so this takes all of them.
      - alert: SlurmlensDataStale
        expr: |
          min by (slurm_cluster, source) (
            slurmlens_source_stale{source=~"nodes|jobs|layout"}
            * on (job, instance) group_left (slurm_cluster) slurmlens:daemon
          ) == 1
          unless on (slurm_cluster) ALERTS{alertname="SlurmControllerDown", alertstate="firing"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No daemon of {{ $labels.slurm_cluster }} has fresh data from the source {{ $labels.source }}."
          description: "Read the error in `slurmlens status`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensdatastale

      # gpu_usage asks Prometheus, so the controller is no cause of its failure.
      - alert: SlurmlensSourceFailing
        expr: |
          slurmlens_source_up * on (job, instance) group_left (slurm_cluster) slurmlens:daemon == 0
          unless on (job, instance, source) (
            slurmlens_source_up{source!="gpu_usage"} * on (job, instance) group_left (slurm_cluster) slurmlens:daemon
            and on (slurm_cluster) ALERTS{alertname="SlurmControllerDown", alertstate="firing"}
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot read the source {{ $labels.source }}."
          description: "Read the error in `slurmlens status` on that host."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlenssourcefailing

      - alert: SlurmlensReloadRefused
        expr: |
          slurmlens_config_last_reload_successful
          * on (job, instance) group_left (slurm_cluster) slurmlens:daemon == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new configuration and runs on the old one."
          description: "Read the reason after `not reloaded` in `journalctl -u slurmlensd`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensreloadrefused

  - name: slurmlens-cluster
    rules:
      - alert: SlurmPartitionDown
        expr: slurmlens:partition_state{state!="up"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The partition {{ $labels.partition }} of {{ $labels.slurm_cluster }} is in the state {{ $labels.state }}."
          description: "Find out whether the partition was closed on purpose."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmpartitiondown

      - alert: SlurmPartitionUnavailable
        expr: |
          sum without (state) (slurmlens:partition_nodes{state="unavailable"})
          == (sum without (state) (slurmlens:partition_nodes) > 0)
          and on (slurm_cluster, partition) slurmlens:partition_state{state="up"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The partition {{ $labels.partition }} of {{ $labels.slurm_cluster }} is up, but all its nodes are unavailable."
          description: "Read its nodes' reasons in `sinfo -R`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmpartitionunavailable

      # At least a tenth and at least 4, or all.
      - alert: SlurmCpuNodesUnavailable
        expr: |
          sum by (slurm_cluster) (slurmlens:nodes{kind="cpu", state="unavailable"})
          >= clamp_min(sum by (slurm_cluster) (slurmlens:nodes{kind="cpu"}) / 10, 4)
          or
          sum by (slurm_cluster) (slurmlens:nodes{kind="cpu", state="unavailable"})
          == (sum by (slurm_cluster) (slurmlens:nodes{kind="cpu"}) > 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} CPU nodes of {{ $labels.slurm_cluster }} are unavailable."
          description: "Read the nodes' reasons in `sinfo -R`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmcpunodesunavailable

      - alert: SlurmGpusUnavailable
        expr: |
          sum by (slurm_cluster, gpu_model) (slurmlens:gpus{state="unavailable"})
          / sum by (slurm_cluster, gpu_model) (slurmlens:gpus) > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the {{ $labels.gpu_model }} GPUs of {{ $labels.slurm_cluster }} are unavailable."
          description: "Read the nodes' reasons in `sinfo -R`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusunavailable

      # At least 5% and at least 32, of all models together.
      - alert: SlurmGpusLost
        expr: slurmlens:lost_gpus >= clamp_min(max_over_time(slurmlens:cluster_gpus[1d]) / 20, 32)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} GPUs of {{ $labels.slurm_cluster }} are unavailable or have vanished."
          description: "Run `slurmlens gpus` to see whether they are unavailable or missing."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpuslost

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
          description: "Find the nodes with `slurmlens nodes -p PARTITION`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusstranded

      - alert: SlurmGpusIdleWhileJobsWait
        expr: |
          sum without (state) (slurmlens:partition_gpus{state="idle"})
          >= clamp_max(slurmlens:partition_wanted_gpus > 0, 8)
          unless slurmlens:partition_waiting_job_fits == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.gpu_model }} GPUs in {{ $labels.partition }} are idle while jobs wait for them."
          description: "Ask `slurmlens job ID` why a waiting job has not started."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusidlewhilejobswait

      # Needs `--gpu-usage-url`.
      - alert: SlurmGpusUnusedWhileJobsWait
        expr: slurmlens:partition_unused_gpus > 0 and slurmlens:partition_wanted_gpus > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.gpu_model }} GPUs in {{ $labels.partition }} are held but unused while jobs wait for them."
          description: "Run `slurmlens unused` to see who holds them."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusunusedwhilejobswait

      # A broken array fails on many nodes alike, so the node must stand out.
      - alert: SlurmNodeFailingJobs
        expr: |
          slurmlens:node_job_failures:increase1h >= 10
          and (
            3 * slurmlens:node_job_failures:increase1h
            >= on (slurm_cluster) group_left () sum by (slurm_cluster) (slurmlens:node_job_failures:increase1h)
            or
            slurmlens:node_job_failures:increase1h
            >= on (slurm_cluster) group_left () 5 * avg by (slurm_cluster) (slurmlens:node_job_failures:increase1h)
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} jobs have failed on {{ $labels.node }} of {{ $labels.slurm_cluster }} in the last hour."
          description: "Check in `slurmlens history` whether the failed jobs belong to several users."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmnodefailingjobs

      # Needs `--sources scheduler`. Level counts too: the dbd queue stops growing at MaxDBDMsgs.
      - alert: SlurmControllerQueueGrowing
        expr: |
          (slurmlens:controller_queue_size > 100) >= (slurmlens:controller_queue_size offset 10m)
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.queue }} queue of {{ $labels.slurm_cluster }}'s controller holds {{ $value }} messages and is not shrinking."
          description: "Read `sdiag`, and for the dbd queue check that slurmdbd runs."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmcontrollerqueuegrowing
