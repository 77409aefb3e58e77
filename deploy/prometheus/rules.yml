# Recording rules. `slurmlens:X` is `slurmlens_X` from one daemon of each cluster, with the label
# slurm_cluster in place of the target's labels.
#
# They are one group because a rule reads what those above it recorded in the same evaluation.
groups:
  - name: slurmlens-records
    rules:
      # 1 for each target. One that is down, or has restarted and cannot reach Slurm, stays in the
      # cluster that it last named.
      - record: slurmlens:daemon
        expr: |
          topk by (job, instance) (1,
            group by (job, instance, slurm_cluster) (slurmlens_build_info{slurm_cluster!=""})
            or on (job, instance) (
              last_over_time(slurmlens:daemon{slurm_cluster!="(unknown)"}[1h]) and on (job, instance) up
            )
            or on (job, instance) label_replace(
              group by (job, instance) (slurmlens_build_info or up{job="slurmlens"}),
              "slurm_cluster", "(unknown)", "", "")
          )
      - record: slurmlens:daemon_up
        expr: up * on (job, instance) group_left (slurm_cluster) slurmlens:daemon

      # 1 for the daemon that read each source last. topk keeps exactly one on a tie. A daemon of
      # no known cluster is left out, since it may be repeating another.
      - record: slurmlens:freshest
        expr: |
          group by (job, instance, slurm_cluster, source) (
            topk by (slurm_cluster, source) (1,
              slurmlens_source_last_success_timestamp_seconds
              * on (job, instance) group_left (slurm_cluster) slurmlens:daemon{slurm_cluster!="(unknown)"}
            )
          )
      - record: slurmlens:source_age_seconds
        expr: |
          time() - max by (slurm_cluster, source) (
            slurmlens_source_last_success_timestamp_seconds
            * on (job, instance, source) group_left (slurm_cluster) slurmlens:freshest
          )

      - record: slurmlens:gpus
        expr: |
          sum by (slurm_cluster, gpu_model, state) (slurmlens_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:partition_gpus
        expr: |
          sum by (slurm_cluster, partition, gpu_model, state) (slurmlens_partition_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:partition_cpus
        expr: |
          sum by (slurm_cluster, partition, state) (slurmlens_partition_cpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:partition_memory_bytes
        expr: |
          sum by (slurm_cluster, partition, state) (slurmlens_partition_memory_bytes
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:partition_nodes
        expr: |
          sum by (slurm_cluster, partition, state) (slurmlens_partition_nodes
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:down_nodes
        expr: |
          sum by (slurm_cluster, reason_class) (slurmlens_down_nodes
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:node_down_since_timestamp_seconds
        expr: |
          sum by (slurm_cluster, node, state, reason_class) (slurmlens_node_down_since_timestamp_seconds
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:node_gpus:nonzero
        expr: |
          sum by (slurm_cluster, node, gpu_model, state) ((slurmlens_node_gpus > 0)
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})

      - record: slurmlens:partition_jobs
        expr: |
          sum by (slurm_cluster, partition, state) (slurmlens_partition_jobs
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:pending_gpus
        expr: |
          sum by (slurm_cluster, gpu_model, reason_class) (slurmlens_pending_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:partition_pending_gpus
        expr: |
          sum by (slurm_cluster, partition, gpu_model, reason_class) (slurmlens_partition_pending_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:partition_oldest_eligible_job_timestamp_seconds
        expr: |
          sum by (slurm_cluster, partition) (slurmlens_partition_oldest_eligible_job_timestamp_seconds
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:user_gpus
        expr: |
          sum by (slurm_cluster, user, state) (slurmlens_user_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:account_gpus
        expr: |
          sum by (slurm_cluster, account, partition, gpu_model, state) (slurmlens_account_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:jobs_finished:rate15m
        expr: |
          sum by (slurm_cluster, partition, state) (rate(slurmlens_jobs_finished_total[15m])
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:job_wait_seconds_bucket:rate1h
        expr: |
          sum by (slurm_cluster, partition, gpus, le) (rate(slurmlens_job_wait_seconds_bucket[1h])
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})

      - record: slurmlens:reservation_nodes
        expr: |
          sum by (slurm_cluster, reservation, maintenance) (slurmlens_reservation_nodes
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="layout"})
      - record: slurmlens:reservation_start_timestamp_seconds
        expr: |
          sum by (slurm_cluster, reservation, maintenance) (slurmlens_reservation_start_timestamp_seconds
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="layout"})

      - record: slurmlens:controller_queue_size
        expr: |
          sum by (slurm_cluster, queue) (slurmlens_controller_queue_size
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="scheduler"})
      - record: slurmlens:scheduler_last_cycle_seconds
        expr: |
          sum by (slurm_cluster, scheduler) (slurmlens_scheduler_last_cycle_seconds
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="scheduler"})
      - record: slurmlens:controller_rpcs:rate5m
        expr: |
          sum by (slurm_cluster, type) (rate(slurmlens_controller_rpcs_total[5m])
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="scheduler"})

      - record: slurmlens:fairshare_factor
        expr: |
          sum by (slurm_cluster, account, user) (slurmlens_fairshare_factor
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="fairshare"})

      - record: slurmlens:licenses
        expr: |
          sum by (slurm_cluster, license, state) (slurmlens_licenses
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="licenses"})

      # What eligible jobs could take of each model in a partition: those that name the model and
      # those that name none. The latter count under every model, so do not sum over gpu_model.
      - record: slurmlens:partition_wanted_gpus
        expr: |
          sum by (slurm_cluster, partition, gpu_model) (
            slurmlens:partition_pending_gpus{reason_class="eligible", gpu_model!="any"}
            or (
              0 * slurmlens:partition_gpus{state="idle"}
              + on (slurm_cluster, partition) group_left ()
              slurmlens:partition_pending_gpus{reason_class="eligible", gpu_model="any"}
            )
          )

      # A sample of the `_hours` series holds the hours since the evaluation before, so
      # sum_over_time adds them up at any evaluation interval. The first rule must come before the
      # second, whose previous value it reads.
      - record: slurmlens:evaluation_hours
        expr: (time() - slurmlens:evaluation_timestamp_seconds) / 3600
      - record: slurmlens:evaluation_timestamp_seconds
        expr: vector(time())
      - record: slurmlens:account_gpu_hours
        expr: |
          sum by (slurm_cluster, account, gpu_model) (slurmlens:account_gpus{state="running"})
          * on () group_left () slurmlens:evaluation_hours
      # The hours in which the queue was known, and so that a report covers.
      - record: slurmlens:observed_hours
        expr: |
          group by (slurm_cluster) (slurmlens:pending_gpus)
          * on () group_left () slurmlens:evaluation_hours
