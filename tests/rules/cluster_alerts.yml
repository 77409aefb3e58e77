rule_files: [../../deploy/prometheus/rules.yml, ../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
group_eval_order: [slurmlens-records, slurmlens-daemon, slurmlens-cluster]
tests:
  - name: more than a tenth of a model is unavailable
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="unavailable"}', values: 8x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="a100", state="allocated"}', values: 24x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="h100", state="unavailable"}', values: 8x120}
      - {series: 'slurmlens_gpus{job="slurmlens", instance="a", gpu_model="h100", state="idle"}', values: 72x120}
    alert_rule_test:
      - {alertname: SlurmGpusUnavailable, eval_time: 29m, exp_alerts: []}
      - alertname: SlurmGpusUnavailable
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, gpu_model: a100}
            exp_annotations:
              summary: "25% of the a100 GPUs of lab are unavailable."
              <<: &SlurmGpusUnavailable
                description: "Read the nodes' reasons in `sinfo -R`."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusunavailable

  - name: jobs wait for the model that is free
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 16x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="stranded"}', values: 16x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 200x120}
    alert_rule_test:
      - {alertname: SlurmGpusIdleWhileJobsWait, eval_time: 59m, exp_alerts: []}
      - {alertname: SlurmGpusStranded, eval_time: 59m, exp_alerts: []}
      - alertname: SlurmGpusIdleWhileJobsWait
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: p, gpu_model: a100}
            exp_annotations:
              summary: "16 a100 GPUs in p are idle while jobs wait for them."
              <<: &SlurmGpusIdleWhileJobsWait
                description: "Ask `slurmlens job ID` why a waiting job has not started."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusidlewhilejobswait
      - alertname: SlurmGpusStranded
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: p, gpu_model: a100}
            exp_annotations:
              summary: "16 a100 GPUs in p lack a free CPU or memory while jobs wait for them."
              <<: &SlurmGpusStranded
                description: "Find the nodes with `slurmlens nodes -p PARTITION`."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmgpusstranded

  - name: jobs wait for any model
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 2x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="h100", state="idle"}', values: 0x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="stranded"}', values: 0x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="any", reason_class="eligible"}', values: 2x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 0x120}
    alert_rule_test:
      - alertname: SlurmGpusIdleWhileJobsWait
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: p, gpu_model: a100}
            exp_annotations:
              summary: "2 a100 GPUs in p are idle while jobs wait for them."
              <<: *SlurmGpusIdleWhileJobsWait
      - {alertname: SlurmGpusStranded, eval_time: 60m, exp_alerts: []}

  - name: jobs wait for another model
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 16x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="stranded"}', values: 16x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="h100", state="idle"}', values: 0x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="h100", reason_class="eligible"}', values: 8x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 0x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="any", reason_class="eligible"}', values: 0x120}
    alert_rule_test:
      - {alertname: SlurmGpusIdleWhileJobsWait, eval_time: 90m, exp_alerts: []}
      - {alertname: SlurmGpusStranded, eval_time: 90m, exp_alerts: []}

  - name: jobs wait in another partition
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 16x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="stranded"}', values: 16x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="q", gpu_model="a100", state="idle"}', values: 0x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="q", gpu_model="a100", reason_class="eligible"}', values: 8x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="q", gpu_model="any", reason_class="eligible"}', values: 8x120}
    alert_rule_test:
      - {alertname: SlurmGpusIdleWhileJobsWait, eval_time: 90m, exp_alerts: []}
      - {alertname: SlurmGpusStranded, eval_time: 90m, exp_alerts: []}

  - name: jobs wait that are not eligible
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 16x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="stranded"}', values: 16x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="limit"}', values: 8x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="any", reason_class="held"}', values: 8x120}
    alert_rule_test:
      - {alertname: SlurmGpusIdleWhileJobsWait, eval_time: 90m, exp_alerts: []}
      - {alertname: SlurmGpusStranded, eval_time: 90m, exp_alerts: []}

  - name: too few GPUs are free for what waits
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 3x120}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="stranded"}', values: 3x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 2x120}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="any", reason_class="eligible"}', values: 2x120}
    alert_rule_test:
      - {alertname: SlurmGpusIdleWhileJobsWait, eval_time: 90m, exp_alerts: []}
      - {alertname: SlurmGpusStranded, eval_time: 90m, exp_alerts: []}

  - name: a queue grows and then stays at its limit, while another drains
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="scheduler"}', values: 0+60x120}
      - {series: 'slurmlens_controller_queue_size{job="slurmlens", instance="a", queue="dbd"}', values: 0+50x40 2000x40}
      - {series: 'slurmlens_controller_queue_size{job="slurmlens", instance="a", queue="agent"}', values: 9000-100x80}
    alert_rule_test:
      - {alertname: SlurmControllerQueueGrowing, eval_time: 24m, exp_alerts: []}
      - alertname: SlurmControllerQueueGrowing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab, queue: dbd}
            exp_annotations:
              summary: "The dbd queue of lab's controller holds 1500 messages and is not shrinking."
              <<: &SlurmControllerQueueGrowing
                description: "Read `sdiag`, and for the dbd queue check that slurmdbd runs."
                runbook_url: file:///usr/share/doc/slurmlens/alerts.md#slurmcontrollerqueuegrowing
      - alertname: SlurmControllerQueueGrowing
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: critical, slurm_cluster: lab, queue: dbd}
            exp_annotations:
              summary: "The dbd queue of lab's controller holds 2000 messages and is not shrinking."
              <<: *SlurmControllerQueueGrowing

  - name: a small queue and a burst
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x120}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="scheduler"}', values: 0+60x120}
      - {series: 'slurmlens_controller_queue_size{job="slurmlens", instance="a", queue="dbd"}', values: 0+1x60}
      - {series: 'slurmlens_controller_queue_size{job="slurmlens", instance="a", queue="agent"}', values: 0x19 5000x9 0x30}
    alert_rule_test:
      - {alertname: SlurmControllerQueueGrowing, eval_time: 29m, exp_alerts: []}
      - {alertname: SlurmControllerQueueGrowing, eval_time: 40m, exp_alerts: []}

  - name: idle GPUs count only once a waiting job has room on them
    interval: 1m
    input_series:
      - {series: 'slurmlens_build_info{job="slurmlens", instance="a", slurm_cluster="lab"}', values: 1x140}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="nodes"}', values: 0+60x140}
      - {series: 'slurmlens_source_last_success_timestamp_seconds{job="slurmlens", instance="a", source="jobs"}', values: 0+60x140}
      - {series: 'slurmlens_partition_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", state="idle"}', values: 16x140}
      - {series: 'slurmlens_partition_pending_gpus{job="slurmlens", instance="a", partition="p", gpu_model="a100", reason_class="eligible"}', values: 8x140}
      - {series: 'slurmlens_partition_waiting_job_fits{job="slurmlens", instance="a", partition="p", gpu_model="a100"}', values: 0x69 1x70}
      - {series: 'slurmlens_partition_waiting_job_fits{job="slurmlens", instance="a", partition="p", gpu_model="h100"}', values: 0x140}
    alert_rule_test:
      - {alertname: SlurmGpusIdleWhileJobsWait, eval_time: 129m, exp_alerts: []}
      - alertname: SlurmGpusIdleWhileJobsWait
        eval_time: 130m
        exp_alerts:
          - exp_labels: {severity: warning, slurm_cluster: lab, partition: p, gpu_model: a100}
            exp_annotations:
              summary: "16 a100 GPUs in p are idle while jobs wait for them."
              <<: *SlurmGpusIdleWhileJobsWait
