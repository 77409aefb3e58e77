# Alerts, built on rules.yml. Each runbook_url leads to what to do, in docs/alerts.md.
# They read `:held` series, which last through a restart of the daemon.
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
      # group, and have a shorter `for`. A daemon too old to have the metric may be reaching the controller.
      - alert: SlurmControllerDown
        expr: |
          group by (slurm_cluster) (slurmlens:slurmctld_unreachable:held == 1)
          unless on (slurm_cluster) (
            slurmlens:slurmctld_unreachable:held == 0
            or (slurmlens:daemon_up == 1 unless on (job, instance) last_over_time(slurmlens_slurmctld_unreachable[10m]))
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
          min by (slurm_cluster, source) (slurmlens:source_stale:held{source=~"nodes|jobs|layout"}) == 1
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
          slurmlens:source_up:held == 0
          unless on (job, instance, source) (
            slurmlens:source_up:held{source!="gpu_usage"}
            and on (slurm_cluster) ALERTS{alertname="SlurmControllerDown", alertstate="firing"}
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot read the source {{ $labels.source }}."
          description: "Read the error in `slurmlens status` on that host."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlenssourcefailing

      - alert: SlurmlensReloadRefused
        expr: slurmlens:config_last_reload_successful:held == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new configuration and runs on the old one."
          description: "Read the reason after `not reloaded` in `journalctl -u slurmlensd`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmlensreloadrefused

  - name: slurmlens-cluster
    rules:
      - alert: SlurmPartitionDown
        expr: slurmlens:partition_state:held{state!="up"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The partition {{ $labels.partition }} of {{ $labels.slurm_cluster }} is in the state {{ $labels.state }}."
          description: "Find out whether the partition was closed on purpose."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmpartitiondown

      - alert: SlurmPartitionUnavailable
        expr: |
          sum without (state) (slurmlens:partition_nodes:held{state="unavailable"})
          == (sum without (state) (slurmlens:partition_nodes:held) > 0)
          and on (slurm_cluster, partition) slurmlens:partition_state:held{state="up"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The partition {{ $labels.partition }} of {{ $labels.slurm_cluster }} is up, but all its nodes are unavailable."
          description: "Read its nodes' reasons in `sinfo -R`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmpartitionunavailable

      # At least a tenth and at least 4, or all.
      - alert: SlurmCpuNodesUnavailable
        expr: |
          sum by (slurm_cluster) (slurmlens:nodes:held{kind="cpu", state="unavailable"})
          >= clamp_min(sum by (slurm_cluster) (slurmlens:nodes:held{kind="cpu"}) / 10, 4)
          or
          sum by (slurm_cluster) (slurmlens:nodes:held{kind="cpu", state="unavailable"})
          == (sum by (slurm_cluster) (slurmlens:nodes:held{kind="cpu"}) > 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} CPU nodes of {{ $labels.slurm_cluster }} are unavailable."
          description: "Read the nodes' reasons in `sinfo -R`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmcpunodesunavailable

      - alert: SlurmGpusUnavailable
        expr: |
          sum by (slurm_cluster, gpu_model) (slurmlens:gpus:held{state="unavailable"})
          / sum by (slurm_cluster, gpu_model) (slurmlens:gpus:held) > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the {{ $labels.gpu_model }} GPUs of {{ $labels.slurm_cluster }} are unavailable."
          description: "Read the nodes' reasons in `sinfo -R`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusunavailable

      # At least 5% and at least 32, of all models together.
      - alert: SlurmGpusLost
        expr: slurmlens:lost_gpus:held >= clamp_min(max_over_time(slurmlens:cluster_gpus[1d]) / 20, 32)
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
          sum without (state) (slurmlens:partition_gpus:held{state="stranded"})
          >= clamp_max(slurmlens:partition_wanted_gpus:held > 0, 8)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.gpu_model }} GPUs in {{ $labels.partition }} lack a free CPU or memory while jobs wait for them."
          description: "Find the nodes with `slurmlens nodes -p PARTITION`."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusstranded

      - alert: SlurmGpusIdleWhileJobsWait
        expr: |
          sum without (state) (slurmlens:partition_gpus:held{state="idle"})
          >= clamp_max(slurmlens:partition_wanted_gpus:held > 0, 8)
          unless slurmlens:partition_waiting_job_fits:held == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.gpu_model }} GPUs in {{ $labels.partition }} are idle while jobs wait for them."
          description: "Ask `slurmlens job ID` why a waiting job has not started."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusidlewhilejobswait

      # Needs `--gpu-usage-url`. The users' series name no partition, and are absent where jobs are
      # private. As labels they would restart the alert whenever the users change.
      - alert: SlurmGpusUnusedWhileJobsWait
        expr: slurmlens:partition_unused_gpus:held > 0 and slurmlens:partition_wanted_gpus:held > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.gpu_model }} GPUs in {{ $labels.partition }} are held but unused while jobs wait for them."
          description: "{{ with printf `topk(5, slurmlens:user_unused_gpus:held{slurm_cluster=%q, user!='(other)'})` $labels.slurm_cluster | query }}\
            Most unused GPUs, in all partitions:
            {{ range $i, $user := sortByLabel `user` . }}{{ if $i }}, {{ end }}{{ $user.Labels.user }} ({{ $user.Value }}){{ end }}. {{ end }}\
            Run `slurmlens unused -p {{ $labels.partition }}` to list the jobs and their users."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusunusedwhilejobswait

      # The daemon weighs the evidence. Draining the node ends the alert, until it fails another run.
      - alert: SlurmNodeFailingJobs
        expr: slurmlens:failing_node_failed_runs:held unless slurmlens:failing_node_failed_runs:handled
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} runs have failed on {{ $labels.node }} of {{ $labels.slurm_cluster }}, more than their users' runs do elsewhere."
          description: "Read the evidence in `slurmlens nodes --failing`, then drain the node."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmnodefailingjobs

      # Needs `--sources scheduler`. Level counts too: the dbd queue stops growing at MaxDBDMsgs.
      - alert: SlurmControllerQueueGrowing
        expr: |
          (slurmlens:controller_queue_size:held > 100) >= (slurmlens:controller_queue_size:held offset 10m)
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.queue }} queue of {{ $labels.slurm_cluster }}'s controller holds {{ $value }} messages and is not shrinking."
          description: "Read `sdiag`, and for the dbd queue check that slurmdbd runs."
          runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmcontrollerqueuegrowing
