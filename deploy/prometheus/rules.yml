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
      - record: slurmlens:partition_state
        expr: |
          sum by (slurm_cluster, partition, state) (slurmlens_partition_state
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:partition_whole_idle_nodes
        expr: |
          sum by (slurm_cluster, partition, gpu_model) (slurmlens_partition_whole_idle_nodes
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:partition_whole_node_idle_gpus
        expr: |
          sum by (slurm_cluster, partition, gpu_model) (slurmlens_partition_whole_node_idle_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:partition_max_idle_gpus_on_node
        expr: |
          sum by (slurm_cluster, partition, gpu_model) (slurmlens_partition_max_idle_gpus_on_node
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="nodes"})
      - record: slurmlens:nodes
        expr: |
          sum by (slurm_cluster, kind, state) (slurmlens_nodes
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
      - record: slurmlens:partition_waiting_job_fits
        expr: |
          sum by (slurm_cluster, partition, gpu_model) (slurmlens_partition_waiting_job_fits
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:start_estimates_scored
        expr: |
          sum by (slurm_cluster, partition, estimate) (slurmlens_start_estimates_scored
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:start_estimates_right_ratio
        expr: |
          sum by (slurm_cluster, partition, estimate) (slurmlens_start_estimates_right_ratio
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:start_bound_held_ratio
        expr: |
          sum by (slurm_cluster, partition) (slurmlens_start_bound_held_ratio
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:fit_misjudged_jobs
        expr: |
          sum by (slurm_cluster, answer, reason) (slurmlens_fit_misjudged_jobs_total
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

      - record: slurmlens:user_gpu_limit
        expr: |
          sum by (slurm_cluster, user, qos) (slurmlens_user_gpu_limit
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="associations"})
      - record: slurmlens:user_gpu_limit_used
        expr: |
          sum by (slurm_cluster, user, qos) (slurmlens_user_gpu_limit_used
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="jobs"})
      - record: slurmlens:account_gpu_limit
        expr: |
          sum by (slurm_cluster, account) (slurmlens_account_gpu_limit
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest{source="associations"})
      - record: slurmlens:account_gpu_limit_used
        expr: |
          sum by (slurm_cluster, account) (slurmlens_account_gpu_limit_used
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

      # Like slurmlens:freshest, but only among daemons whose measurements and jobs are not stale.
      # So no one is charged with unused GPUs from old data.
      - record: slurmlens:freshest_gpu_usage
        expr: |
          group by (job, instance, slurm_cluster) (
            topk by (slurm_cluster) (1,
              slurmlens_source_last_success_timestamp_seconds{source="gpu_usage"}
              * on (job, instance) group_left (slurm_cluster) slurmlens:daemon{slurm_cluster!="(unknown)"}
              unless on (job, instance) slurmlens_source_stale{source=~"gpu_usage|jobs"} == 1
            )
          )
      - record: slurmlens:user_unused_gpus
        expr: |
          sum by (slurm_cluster, user) (slurmlens_user_unused_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest_gpu_usage)
      - record: slurmlens:account_unused_gpus
        expr: |
          sum by (slurm_cluster, account) (slurmlens_account_unused_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest_gpu_usage)
      - record: slurmlens:partition_unused_gpus
        expr: |
          sum by (slurm_cluster, partition, gpu_model) (slurmlens_partition_unused_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest_gpu_usage)
      - record: slurmlens:measured_gpus
        expr: |
          sum by (slurm_cluster) (slurmlens_measured_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest_gpu_usage)
      - record: slurmlens:unmeasured_gpus
        expr: |
          sum by (slurm_cluster) (slurmlens_unmeasured_gpus
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest_gpu_usage)
      - record: slurmlens:mismatched_gpu_nodes
        expr: |
          sum by (slurm_cluster) (slurmlens_mismatched_gpu_nodes
            * on (job, instance) group_left (slurm_cluster) slurmlens:freshest_gpu_usage)

      # 0 if Slurm lists nodes but no GPU, and absent while the nodes are unknown.
      - record: slurmlens:cluster_gpus
        expr: sum by (slurm_cluster) (slurmlens:gpus) or 0 * sum by (slurm_cluster) (slurmlens:nodes)
      # GPUs that are unavailable, or that Slurm listed within the last day and no longer does.
      - record: slurmlens:lost_gpus
        expr: |
          max_over_time(slurmlens:cluster_gpus[1d])
          - (sum by (slurm_cluster) (slurmlens:gpus{state!="unavailable"}) or 0 * slurmlens:cluster_gpus)

      # increase() cannot count a node's failed jobs: the counter first appears above 0, and a
      # restart may bring it back as high as it was. So the label `started` gives each run of a
      # daemon series of its own, and `:new` is their growth since the evaluation before.
      - record: slurmlens:daemon_run
        expr: |
          count_values by (job, instance) ("started",
            process_start_time_seconds and on (job, instance) slurmlens_pending_gpus)
          * on (job, instance) group_left (slurm_cluster) slurmlens:daemon{slurm_cluster!="(unknown)"}
      - record: slurmlens:node_job_failures:by_run
        expr: |
          sum by (slurm_cluster, job, instance, started, node, state) (slurmlens_node_job_failures_total
            * on (job, instance) group_left (slurm_cluster, started) slurmlens:daemon_run)
      # A new series grew from 0, unless Prometheus has not seen the daemon's queue lately. Then its
      # failures are of any age, and are left out.
      - record: slurmlens:node_job_failures:new
        expr: |
          sum without (started) (
            slurmlens:node_job_failures:by_run - (
              last_over_time(slurmlens:node_job_failures:by_run[10m] offset 1ms)
              or 0 * slurmlens:node_job_failures:by_run
            )
          ) > 0
          and on (slurm_cluster, job, instance) last_over_time(slurmlens:daemon_run[10m] offset 1ms)
      # The failures that a node can be at fault for. Each daemon sees the same jobs, so the highest
      # count stands.
      - record: slurmlens:node_job_failures:increase1h
        expr: |
          max by (slurm_cluster, node) (sum without (state) (sum_over_time(
            slurmlens:node_job_failures:new{node!="(other)", state!~"timeout|out_of_memory|preempted|deadline"}[1h]
          )))

      # The same for runs that have ended, where increase() would stretch one long run by
      # extrapolating. These keep their zeros. Each daemon has series of its own, so take the highest sum.
      - record: slurmlens:ended_gpu_hours:by_run
        expr: |
          sum by (slurm_cluster, job, instance, started, partition, outcome) (slurmlens_ended_gpu_seconds_total
            * on (job, instance) group_left (slurm_cluster, started) slurmlens:daemon_run) / 3600
      - record: slurmlens:ended_gpu_hours:new
        expr: |
          sum without (started) (
            slurmlens:ended_gpu_hours:by_run - (
              last_over_time(slurmlens:ended_gpu_hours:by_run[10m] offset 1ms)
              or 0 * slurmlens:ended_gpu_hours:by_run
            )
          )
          and on (slurm_cluster, job, instance) last_over_time(slurmlens:ended_gpu_hours:by_run[10m] offset 1ms)
      - record: slurmlens:ended_gpu_use_hours:by_run
        expr: |
          sum by (slurm_cluster, job, instance, started, partition, use) (slurmlens_ended_gpu_use_seconds_total
            * on (job, instance) group_left (slurm_cluster, started) slurmlens:daemon_run) / 3600
      - record: slurmlens:ended_gpu_use_hours:new
        expr: |
          sum without (started) (
            slurmlens:ended_gpu_use_hours:by_run - (
              last_over_time(slurmlens:ended_gpu_use_hours:by_run[10m] offset 1ms)
              or 0 * slurmlens:ended_gpu_use_hours:by_run
            )
          )
          and on (slurm_cluster, job, instance) last_over_time(slurmlens:ended_gpu_use_hours:by_run[10m] offset 1ms)
      - record: slurmlens:preemptions:by_run
        expr: |
          sum by (slurm_cluster, job, instance, started, partition) (slurmlens_preemptions_total
            * on (job, instance) group_left (slurm_cluster, started) slurmlens:daemon_run)
      - record: slurmlens:preemptions:new
        expr: |
          sum without (started) (
            slurmlens:preemptions:by_run - (
              last_over_time(slurmlens:preemptions:by_run[10m] offset 1ms)
              or 0 * slurmlens:preemptions:by_run
            )
          )
          and on (slurm_cluster, job, instance) last_over_time(slurmlens:preemptions:by_run[10m] offset 1ms)

      # Each daemon weighs a history of its own, so the freshest would name a node only now and then.
      - record: slurmlens:failing_nodes
        expr: |
          max by (slurm_cluster) (slurmlens_failing_nodes
            * on (job, instance) group_left (slurm_cluster) slurmlens:daemon{slurm_cluster!="(unknown)"})
      - record: slurmlens:failing_node_failed_runs
        expr: |
          max by (slurm_cluster, node) (slurmlens_failing_node_failed_runs
            * on (job, instance) group_left (slurm_cluster) slurmlens:daemon{slurm_cluster!="(unknown)"})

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
      - record: slurmlens:user_unused_gpu_hours
        expr: slurmlens:user_unused_gpus * on () group_left () slurmlens:evaluation_hours
      - record: slurmlens:account_unused_gpu_hours
        expr: slurmlens:account_unused_gpus * on () group_left () slurmlens:evaluation_hours
      - record: slurmlens:partition_unused_gpu_hours
        expr: slurmlens:partition_unused_gpus * on () group_left () slurmlens:evaluation_hours
      # The hours in which the use of GPUs was known, and so that the three above cover.
      - record: slurmlens:gpu_usage_observed_hours
        expr: group by (slurm_cluster) (slurmlens:measured_gpus) * on () group_left () slurmlens:evaluation_hours

      # The alerts read `:held` series, because one evaluation without data resets an alert's `for`.
      # `X:held` is X, but while a daemon restarts, a series that X has lost keeps its value for up to
      # 10 minutes. Each rule reads its own previous result, so what ended before the restart does
      # not come back. Dashboards must not use them.
      #
      # 1 for a cluster with a daemon that went silent or started in the last 10 minutes. It comes
      # after the series that are held, so that it sees any failed scrape that they have seen.
      - record: slurmlens:restarting
        expr: |
          group by (slurm_cluster) (
            last_over_time(slurmlens:daemon[10m]) and on (job, instance) (
              (last_over_time(slurmlens_build_info[10m]) unless on (job, instance) slurmlens_build_info)
              or time() - process_start_time_seconds < 600
            )
          )
      - record: slurmlens:gpus:held
        expr: |
          slurmlens:gpus
          or slurmlens:gpus:held and last_over_time(slurmlens:gpus[10m])
            and on (slurm_cluster) slurmlens:restarting
      - record: slurmlens:lost_gpus:held
        expr: |
          slurmlens:lost_gpus
          or slurmlens:lost_gpus:held and last_over_time(slurmlens:lost_gpus[10m])
            and on (slurm_cluster) slurmlens:restarting
      - record: slurmlens:nodes:held
        expr: |
          slurmlens:nodes
          or slurmlens:nodes:held and last_over_time(slurmlens:nodes[10m])
            and on (slurm_cluster) slurmlens:restarting
      - record: slurmlens:partition_nodes:held
        expr: |
          slurmlens:partition_nodes
          or slurmlens:partition_nodes:held and last_over_time(slurmlens:partition_nodes[10m])
            and on (slurm_cluster) slurmlens:restarting
      - record: slurmlens:partition_gpus:held
        expr: |
          slurmlens:partition_gpus{state=~"idle|stranded"}
          or slurmlens:partition_gpus:held and last_over_time(slurmlens:partition_gpus[10m])
            and on (slurm_cluster) slurmlens:restarting
      - record: slurmlens:partition_waiting_job_fits:held
        expr: |
          slurmlens:partition_waiting_job_fits
          or slurmlens:partition_waiting_job_fits:held and last_over_time(slurmlens:partition_waiting_job_fits[10m])
            and on (slurm_cluster) slurmlens:restarting
      - record: slurmlens:controller_queue_size:held
        expr: |
          slurmlens:controller_queue_size
          or slurmlens:controller_queue_size:held and last_over_time(slurmlens:controller_queue_size[10m])
            and on (slurm_cluster) slurmlens:restarting
      # A partition's new state ends its old one.
      - record: slurmlens:partition_state:held
        expr: |
          slurmlens:partition_state
          or on (slurm_cluster, partition)
          slurmlens:partition_state:held and last_over_time(slurmlens:partition_state[10m])
            and on (slurm_cluster) slurmlens:restarting
      - record: slurmlens:partition_pending_gpus:held
        expr: |
          slurmlens:partition_pending_gpus{reason_class="eligible"}
          or slurmlens:partition_pending_gpus:held and last_over_time(slurmlens:partition_pending_gpus[10m])
            and on (slurm_cluster) slurmlens:restarting
      # From its held parts, since the jobs may be back before the nodes.
      - record: slurmlens:partition_wanted_gpus:held
        expr: |
          sum by (slurm_cluster, partition, gpu_model) (
            slurmlens:partition_pending_gpus:held{gpu_model!="any"}
            or (
              0 * slurmlens:partition_gpus:held{state="idle"}
              + on (slurm_cluster, partition) group_left ()
              slurmlens:partition_pending_gpus:held{gpu_model="any"}
            )
          )
      # 0 counts as lost here: a new daemon may not know yet which GPUs a job holds.
      - record: slurmlens:partition_unused_gpus:held
        expr: |
          slurmlens:partition_unused_gpus > 0
          or slurmlens:partition_unused_gpus:held and max_over_time(slurmlens:partition_unused_gpus[10m]) > 0
            and on (slurm_cluster) slurmlens:restarting
      - record: slurmlens:user_unused_gpus:held
        expr: |
          slurmlens:user_unused_gpus > 0
          or slurmlens:user_unused_gpus:held and max_over_time(slurmlens:user_unused_gpus[10m]) > 0
            and on (slurm_cluster) slurmlens:restarting
      - record: slurmlens:failing_node_failed_runs:held
        expr: |
          slurmlens:failing_node_failed_runs
          or slurmlens:failing_node_failed_runs:held and last_over_time(slurmlens:failing_node_failed_runs[10m])
            and on (slurm_cluster) slurmlens:restarting
      # A failing node that is out of service, or has been and has failed no run since. The daemon
      # lists a repaired node until runs have succeeded on it.
      - record: slurmlens:failing_node_failed_runs:handled
        expr: |
          slurmlens:failing_node_failed_runs:held and on (slurm_cluster, node) slurmlens:node_down_since_timestamp_seconds
          or slurmlens:failing_node_failed_runs:held <= last_over_time(slurmlens:failing_node_failed_runs:handled[1h])

      # Of a daemon's own health only a fault is held, so that a silent daemon hides no other's fault.
      - record: slurmlens:source_up:held
        expr: |
          slurmlens_source_up * on (job, instance) group_left (slurm_cluster) slurmlens:daemon
          or (slurmlens:source_up:held == 0
            unless on (job, instance) (slurmlens_source_up and on (job, instance) slurmlens:daemon))
            and on (job, instance) last_over_time(slurmlens_source_up[10m])
      - record: slurmlens:source_stale:held
        expr: |
          slurmlens_source_stale * on (job, instance) group_left (slurm_cluster) slurmlens:daemon
          or (slurmlens:source_stale:held == 1
            unless on (job, instance) (slurmlens_source_stale and on (job, instance) slurmlens:daemon))
            and on (job, instance) last_over_time(slurmlens_source_stale[10m])
      - record: slurmlens:config_last_reload_successful:held
        expr: |
          slurmlens_config_last_reload_successful * on (job, instance) group_left (slurm_cluster) slurmlens:daemon
          or (slurmlens:config_last_reload_successful:held == 0
            unless on (job, instance) (slurmlens_config_last_reload_successful and on (job, instance) slurmlens:daemon))
            and on (job, instance) last_over_time(slurmlens_config_last_reload_successful[10m])
      # A new daemon exports 0 before it has asked the controller. That is left out.
      - record: slurmlens:slurmctld_unreachable
        expr: |
          slurmlens_slurmctld_unreachable * on (job, instance) group_left (slurm_cluster) slurmlens:daemon
          unless on (job, instance) (
            slurmlens_slurmctld_unreachable == 0
            and on (job, instance) slurmlens_source_runs_total{source=~"nodes|layout"} == 0
          )
      - record: slurmlens:slurmctld_unreachable:held
        expr: |
          slurmlens:slurmctld_unreachable
          or on (job, instance)
          slurmlens:slurmctld_unreachable:held == 1 and last_over_time(slurmlens:slurmctld_unreachable[10m])
