// Slurm 21.08 to 26.05. Run ./dev docs after a change: the judge draws from the page that it
// writes.

#include "terms/terms.h"

namespace slurmlens::terms {
namespace {

using enum Place;
using enum When;

constexpr Effects kHolds{.holds = true};
constexpr Effects kFrees{.frees = true};
constexpr Effects kEither{.holds = true, .frees = true};
constexpr Effects kLoosens{.holds = true, .frees = true, .loosens = true};
constexpr Effects kRewrites{.holds = true, .frees = true, .loosens = true, .at_submission = true};
constexpr Effects kRefuses{.holds = true, .at_submission = true};

constexpr Treatment kEachWord{Treatment::kByWord};
constexpr Treatment Judged(std::string_view by) { return {Treatment::kJudged, by}; }
constexpr Treatment Harmless(std::string_view why) { return {Treatment::kHarmless, why}; }
constexpr Treatment Unchecked(std::string_view what, When when, Effects effects,
                              std::string_view usual = "") {
  return {Treatment::kUnchecked, what, when, effects, usual};
}

constexpr Treatment kAccess = Judged("Access");
constexpr Treatment kLimits = Judged("The limits");
constexpr Treatment kSize = Judged("Hardware, Resources");
constexpr Treatment kTurn = Judged("Priority");
constexpr Treatment kPreempting = Judged("Resources, GraceTime");
constexpr Treatment kReserved = Judged("Reservation");
constexpr Treatment kNetwork = Judged("Topology");
constexpr Treatment kAfterStart = Harmless("It acts once a job has its nodes.");
constexpr Treatment kRecords = Harmless("It is about records, logs or mail.");
constexpr Treatment kPlumbing = Harmless("It is about how Slurm's daemons run and talk.");
constexpr Treatment kShown = Harmless("Its effect shows in the nodes and the queue.");
constexpr Treatment kPace = Harmless("It sets how soon a scheduler runs, not what it starts.");
constexpr Treatment kChoice = Harmless("It chooses among nodes or CPUs that would all do.");
constexpr Treatment kOtherOption = Harmless("It acts only on options that are unchecked.");

// clang-format off
constexpr Row kRows[] = {
  // The controller's settings.
  {kSetting, "", "AccountingStorageEnforce JobDefaults PreemptMode PreemptParameters PreemptType "
   "PriorityFlags PriorityType SchedulerParameters SchedulerType SelectType SelectTypeParameters "
   "SlurmctldParameters TopologyParam TopologyPlugin", kEachWord},
  {kSetting, "", "AccountingStorageType ClusterName PrivateData SLURM_VERSION SlurmUser", kAccess},
  {kSetting, "", "AccountingStorageTRES EnforcePartLimits MaxMemPerCPU MaxMemPerNode PriorityCalcPeriod", kLimits},
  {kSetting, "", "DefMemPerCPU DefMemPerNode ResumeProgram SuspendTimeout", kSize},
  {kSetting, "", "MaxArraySize MaxJobCount MinJobAge", Judged("Array")},
  {kSetting, "", "PreemptExemptTime", kPreempting},
  {kSetting, "", "PriorityWeightFairShare PriorityWeightPartition PriorityWeightQOS", kTurn},
  {kSetting, "", "JobSubmitPlugins", Unchecked("the job submit plugin", kAlways, kRewrites)},
  {kSetting, "", "CliFilterPlugins", Unchecked("the CLI filter plugin", kAlways, kRewrites)},
  {kSetting, "", "SlurmctldPlugstack", Unchecked("a plugin of the controller", kAlways, kLoosens)},
  {kSetting, "", "MCSPlugin", Unchecked("MCS labels", kAlways, kHolds)},
  {kSetting, "", "NodeFeaturesPlugins", Unchecked("features that need a reboot", kConstraint, kEither)},
  {kSetting, "", "LicenseParameters", Unchecked("how licences are named", kLicenses, kLoosens)},
  {kSetting, "", "PriorityWeightAssoc PriorityWeightJobSize PriorityWeightTRES PrioritySiteFactorPlugin",
   Unchecked("what else adds to the job's priority", kJobsWait, kFrees, "0")},
  {kSetting, "", "DisableRootJobs FairShareDampeningFactor GresTypes HealthCheckInterval "
   "HealthCheckNodeState HealthCheckProgram HealthCheckTimeout Licenses MaxNodeCount "
   "PriorityDecayHalfLife PriorityFavorSmall PriorityMaxAge PriorityParameters "
   "PrioritySiteFactorParameters PriorityUsageResetPeriod PriorityWeightAge RebootProgram "
   "ReconfigFlags ResumeFailProgram ResumeRate ResumeTimeout ReturnToService SlurmdParameters "
   "SlurmdTimeout SuspendExcNodes SuspendExcParts SuspendExcStates SuspendProgram SuspendRate "
   "SuspendTime", kShown},
  {kSetting, "", "CompleteWait SchedulerTimeSlice", kPace},
  {kSetting, "", "AllowSpecResourcesUsage BurstBufferType CliFilterParameters CoreSpecPlugin "
   "DependencyParameters FederationParameters MCSParameters PlugStackConfig SwitchParameters "
   "SwitchType", kOtherOption},
  {kSetting, "", "BatchStartTimeout BcastExclude BcastParameters CpuFreqDef CpuFreqGovernors EioTimeout "
   "Epilog EpilogMsgTime EpilogSlurmctld EpilogTimeout GetEnvTimeout GpuFreqDef InactiveLimit "
   "InteractiveStepOptions JobContainerType JobFileAppend JobRequeue KillOnBadExit KillWait "
   "LaunchParameters LaunchType MaxBatchRequeue MaxStepCount MaxTasksPerNode MpiDefault MpiParams "
   "NamespaceType OverTimeLimit PowerParameters PowerPlugin PrEpParameters PrEpPlugins ProctrackType Prolog "
   "PrologEpilogTimeout PrologFlags PrologSlurmctld PrologTimeout PropagatePrioProcess "
   "PropagateResourceLimits PropagateResourceLimitsExcept RequeueExit RequeueExitHold ResvEpilog "
   "ResvOverRun ResvProlog SrunEpilog SrunPortRange SrunProlog TaskEpilog TaskPlugin "
   "TaskPluginParam TaskProlog TmpFS UnkillableStepProgram UnkillableStepTimeout UsePam VSizeFactor "
   "WaitTime X11Parameters", kAfterStart},
  {kSetting, "", "AccountingStoreFlags AcctGatherEnergyType AcctGatherFilesystemType "
   "AcctGatherInterconnectType AcctGatherNodeFreq AcctGatherProfileType BOOT_TIME DebugFlags "
   "ExtSensorsFreq ExtSensorsType FirstJobId JobAcctGatherFrequency JobAcctGatherParams "
   "JobAcctGatherType JobCompHost JobCompLoc JobCompParams JobCompPass JobCompPort JobCompType "
   "JobCompUser LogTimeFormat MailDomain MailProg MaxJobId MetricsAuthUsers MetricsParameters "
   "MetricsType NEXT_JOB_ID SlurmSchedLogFile SlurmSchedLogLevel SlurmctldDebug SlurmctldLogFile "
   "SlurmctldSyslogDebug SlurmdDebug SlurmdLogFile SlurmdSyslogDebug TrackWCKey", kRecords},
  {kSetting, "", "AccountingStorageBackupHost AccountingStorageExternalHost AccountingStorageHost "
   "AccountingStorageParameters AccountingStoragePort AccountingStorageUser AuthAltParameters "
   "AuthAltTypes AuthInfo AuthType CertgenParameters CertgenType CertmgrParameters CertmgrType "
   "CommunicationParameters CredType DataParserParameters FrontEnd GroupUpdateForce GroupUpdateTime "
   "HASH_VAL HashPlugin HttpParserType JobCredentialPrivateKey JobCredentialPublicCertificate "
   "KeepAliveTime MULTIPLE_SLURMD MaxDBDMsgs MessageTimeout PluginDir RoutePlugin SLURM_CONF "
   "ScronParameters SlurmctldAddr SlurmctldHost SlurmctldHttpAuthParameters SlurmctldPidFile "
   "SlurmctldPort SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg SlurmctldTimeout "
   "SlurmdHttpAuthParameters SlurmdPidFile SlurmdPort SlurmdSpoolDir SlurmdUser StateSaveLocation "
   "TCPTimeout TLSParameters TLSType TreeWidth UrlParserType", kPlumbing},
  {kSection, "", "Account Gather Configuration,Cgroup Support Configuration,"
   "External Sensors Configuration,MPI Plugins Configuration", kAfterStart},

  {kWord, "AccountingStorageEnforce", "associations qos", kAccess},
  {kWord, "AccountingStorageEnforce", "limits safe", kLimits},
  {kWord, "AccountingStorageEnforce", "nojobs nosteps", kRecords},
  {kWord, "AccountingStorageEnforce", "wckeys", Unchecked("the user's workload keys", kAlways, kRefuses)},
  {kWord, "JobDefaults", "DefCpuPerGPU DefMemPerGPU", kSize},
  {kWord, "PreemptType", "preempt/qos preempt/partition_prio", kPreempting},
  {kWord, "PreemptMode", "OFF CANCEL REQUEUE SUSPEND GANG WITHIN PRIORITY cluster", kPreempting},
  {kWord, "PreemptParameters", "min_exempt_priority", kPreempting},
  {kWord, "PreemptParameters", "reorder_count strict_order youngest_first",
   Harmless("It chooses among the jobs that could be preempted.")},
  {kWord, "PreemptParameters", "send_user_signal suspend_grace_time", kAfterStart},
  {kWord, "PreemptParameters", "reclaim_licenses", Unchecked("preemption for licences", kLicenses, kFrees)},
  {kWord, "PriorityType", "priority/basic priority/multifactor", kTurn},
  {kWord, "PriorityFlags", "NO_NORMAL_ALL NO_NORMAL_PART NO_NORMAL_QOS", kTurn},
  {kWord, "PriorityFlags", "MAX_TRES MAX_TRES_GRES", kLimits},
  {kWord, "PriorityFlags", "ACCRUE_ALWAYS CALCULATE_RUNNING DEPTH_OBLIVIOUS FAIR_TREE INCR_ONLY "
   "NO_FAIR_TREE NO_NORMAL_ASSOC NO_NORMAL_TRES SMALL_RELATIVE_TO_TIME", kShown},
  {kWord, "SchedulerType", "sched/backfill sched/builtin", kTurn},
  {kWord, "SchedulerParameters", "bf_interval bf_max_job_array_resv bf_max_job_assoc bf_max_job_part "
   "bf_max_job_test bf_max_job_user bf_max_job_user_part bf_node_space_size bf_resolution "
   "bf_running_job_reserve bf_window partition_job_depth", kTurn},
  {kWord, "SchedulerParameters", "max_array_tasks", Judged("Array")},
  {kWord, "SchedulerParameters", "bf_job_part_count_reserve bf_min_age_reserve bf_min_prio_reserve "
   "bf_one_resv_per_job", Unchecked("which waiting jobs have nodes kept for them", kJobsWait, kFrees, "0")},
  {kWord, "SchedulerParameters", "assoc_limit_stop",
   Unchecked("whether a job at its limit stops the queue", kJobsWait, kHolds)},
  {kWord, "SchedulerParameters", "bf_topopt_enable",
   Unchecked("whether backfill waits for closer nodes", kSeveralNodes, kHolds)},
  {kWord, "SchedulerParameters", "bf_licenses",
   Unchecked("the licences that are kept for waiting jobs", kLicenses, kHolds)},
  {kWord, "SchedulerParameters", "allow_zero_lic", Harmless("The job waits for ever, in place of being refused.")},
  {kWord, "SchedulerParameters", "batch_sched_delay bf_continue bf_max_job_start bf_max_time "
   "bf_window_linear bf_yield_interval bf_yield_rpc_cnt "
   "bf_yield_sleep build_queue_timeout default_queue_depth defer defer_batch max_rpc_cnt "
   "max_rpc_count max_sched_time reduce_completing_frag sched_interval "
   "sched_max_job_start sched_min_interval", kPace},
  {kWord, "SchedulerParameters", "bf_busy_nodes pack_serial_at_end preempt_reorder_count "
   "preempt_strict_order preempt_youngest_first spec_cores_first", kChoice},
  {kWord, "SchedulerParameters", "Ignore_NUMA bf_allow_magnetic_slot enable_user_top "
   "ignore_constraint_validation time_min_as_soft_limit", kShown},
  {kWord, "SchedulerParameters", "bb_array_stage_cnt bf_hetjob_immediate bf_hetjob_prio "
   "bf_topopt_iterations correspond_after_task_cnt delay_boot extra_constraints "
   "ignore_prefer_validation kill_invalid_depend max_depend_depth max_switch_wait", kOtherOption},
  {kWord, "SchedulerParameters", "disable_hetjob_steps disable_job_shrink enable_hetjob_steps "
   "nohold_on_prolog_fail no_backup_scheduling no_env_cache requeue_delay "
   "requeue_on_resume_failure requeue_setup_env_fail salloc_wait_nodes sbatch_wait_nodes "
   "step_retry_count step_retry_time whole_hetjob", kAfterStart},
  {kWord, "SchedulerParameters", "enable_job_state_cache max_script_size max_submit_line_size", kPlumbing},
  {kWord, "SelectType", "select/cons_tres", kSize},
  {kWord, "SelectType", "select/cons_res select/linear", Judged("Option, Hardware, Resources")},
  {kWord, "SelectTypeParameters", "CR_CPU CR_CPU_MEMORY CR_CORE CR_CORE_MEMORY CR_SOCKET "
   "CR_SOCKET_MEMORY CR_MEMORY CR_ONE_TASK_PER_CORE ENFORCE_BINDING_GRES", kSize},
  {kWord, "SelectTypeParameters", "MULTIPLE_SHARING_GRES_PJ", Judged("Gres")},
  {kWord, "SelectTypeParameters", "CR_CORE_DEFAULT_DIST_BLOCK CR_LLN CR_PACK_NODES LL_SHARED_GRES", kChoice},
  {kWord, "SelectTypeParameters", "ONE_TASK_PER_SHARING_GRES",
   Unchecked("a GPU of its own for each task's shards", kSharedGpus, kHolds)},
  {kWord, "SlurmctldParameters", "max_powered_nodes", Unchecked("how many nodes may be on", kBoot, kHolds)},
  {kWord, "SlurmctldParameters", "allow_user_triggers cloud_dns cloud_reg_addrs conmgr_connect_timeout "
   "conmgr_max_connections conmgr_quiesce_timeout conmgr_read_timeout conmgr_threads conmgr_use_poll "
   "conmgr_wait_write_delay conmgr_write_timeout disable_triggers enable_async_reply "
   "enable_configless enable_expedited_requeue enable_job_state_cache enable_rpc_queue "
   "enable_stepmgr idle_on_node_suspend max_dbd_msg_action no_quick_restart node_reg_mem_percent "
   "power_save_interval power_save_min_interval preempt_send_user_signal reboot_from_controller "
   "reconfig_on_restart rl_bucket_size rl_enable rl_log_freq rl_refill_period rl_refill_rate "
   "rl_table_size user_resv_delete validate_nodeaddr_threads", kPlumbing},
  {kWord, "TopologyPlugin", "topology/default topology/flat topology/tree topology/block", kNetwork},
  {kWord, "TopologyPlugin", "topology/3d_torus topology/ring topology/torus3d",
   Unchecked("the network's topology", kSeveralNodes, kHolds)},
  {kWord, "TopologyParam", "TopoOptional", kNetwork},
  {kWord, "TopologyParam", "BlockAsNodeRank Dragonfly SwitchAsNodeRank TopoMaxSizeUnroll", kChoice},
  {kWord, "TopologyParam", "RoutePart RouteTree", kPlumbing},

  // A partition's fields.
  {kPartition, "", "Exclusive JobDefaults PreemptMode SelectTypeParameters", kEachWord},
  {kPartition, "", "AllowAccounts AllowGroups AllowQos Default DenyAccounts DenyQos DisableRootJobs "
   "Hidden PartitionName RootOnly", kAccess},
  {kPartition, "", "DefaultTime MaxCPUsPerNode MaxMemPerCPU MaxMemPerNode MaxNodes MaxTime MinNodes QoS "
   "TRESBillingWeights", kLimits},
  {kPartition, "", "DefMemPerCPU DefMemPerNode ExclusiveUser MaxCPUsPerSocket Nodes OverSubscribe "
   "SuspendTimeout TotalNodes", kSize},
  {kPartition, "", "PriorityJobFactor PriorityTier", kTurn},
  {kPartition, "", "GraceTime", kPreempting},
  {kPartition, "", "ReqResv", Judged("ReservationRequired")},
  {kPartition, "", "State", Judged("PartitionState")},
  {kPartition, "", "Topology", kNetwork},
  {kPartition, "", "AllocNodes", Unchecked("the hosts that may submit", kAlways, kRefuses, "ALL")},
  {kPartition, "", "Alternate", Unchecked("the partition that stands in", kPartitionClosed, kRewrites)},
  {kPartition, "", "ExclusiveTopo", Unchecked("whether a whole block is free", kAlways, kHolds, "NO")},
  {kPartition, "", "LLN", kChoice},
  {kPartition, "", "CpuBind OverTimeLimit", kAfterStart},
  {kPartition, "", "NodeSets PowerDownOnIdle ResumeTimeout SuspendTime TotalCPUs TRES", kShown},
  {kWord, "Exclusive", "NO NODE USER", kSize},
  {kWord, "Exclusive", "TOPO", Unchecked("whether a whole block is free", kAlways, kHolds)},

  // A QOS's, by the titles of `sacctmgr`.
  {kQos, "", "Flags PreemptMode", kEachWord},
  {kQos, "", "GrpJobs GrpSubmit GrpTRES GrpTRESMins GrpTRESRunMins GrpWall LimitFactor MaxJobsPA "
   "MaxJobsPU MaxSubmitPA MaxSubmitPU MaxTRES MaxTRESMins MaxTRESPA MaxTRESPerNode MaxTRESPU "
   "MaxTRESRunMinsPA MaxTRESRunMinsPU MaxWall MinTRES Name UsageFactor", kLimits},
  {kQos, "", "GraceTime Preempt PreemptExemptTime", kPreempting},
  {kQos, "", "Priority", kTurn},
  {kQos, "", "MinPrioThres", Unchecked("which waiting jobs have nodes kept for them", kJobsWait, kFrees, "0")},
  {kQos, "", "GrpJobsAccrue MaxJobsAccruePA MaxJobsAccruePU", kShown},
  {kQos, "", "UsageThres", Harmless("It acts only with the flag EnforceUsageThreshold.")},
  {kWord, "Flags", "DenyOnLimit OverPartQOS PartitionMaxNodes PartitionMinNodes PartitionTimeLimit "
   "Relative UsageFactorSafe", kLimits},
  {kWord, "Flags", "NoReserve", kTurn},
  {kWord, "Flags", "RequiresReservation", Judged("ReservationRequired")},
  {kWord, "Flags", "NoDecay PartQOS", kShown},
  {kWord, "Flags", "EnforceUsageThreshold", Unchecked("the usage threshold", kAlways, kHolds)},

  // A reservation's.
  {kReservation, "", "Flags", kEachWord},
  {kReservation, "", "Accounts AllowedPartitions CoreCnt CoreIDs EndTime Groups NodeName Nodes QOS "
   "ReservationName StartTime State TRES Users", kReserved},
  {kReservation, "", "Comment Duration Features NodeCnt PartitionName", kShown},
  {kReservation, "", "BurstBuffer MaxStartDelay Watts", kOtherOption},
  {kReservation, "", "Licenses", Unchecked("reserved licences", kLicenses, kEither)},
  {kWord, "Flags", "ANY_NODES DAILY FLEX HOURLY MAGNETIC MAINT OVERLAP TIME_FLOAT WEEKDAY WEEKEND WEEKLY",
   kReserved},
  {kWord, "Flags", "ALL_NODES FORCE_START IGNORE_JOBS NO_HOLD_JOBS_AFTER_END PART_NODES PURGE_COMP "
   "REPLACE REPLACE_DOWN SPEC_NODES STATIC USER_DELETE", kShown},

  // The options of `sbatch`.
  {kOption, "", "account/A= cluster= clusters/M= partition/p= qos/q=", kAccess},
  {kOption, "", "cpus-per-gpu= cpus-per-task/c= exclude/x= exclusive? gpus/G= gpus-per-node= "
   "gpus-per-task= gres-flags= hint= mem= mem-per-cpu= mem-per-gpu= mincpus= nodes/N= ntasks/n= "
   "ntasks-per-core= ntasks-per-gpu= ntasks-per-node= ntasks-per-socket= ntasks-per-tres= "
   "oversubscribe/s tasks-per-node= threads-per-core= tmp=", kSize},
  {kOption, "", "time/t= time-min=", kLimits},
  {kOption, "", "array/a=", Judged("Array")},
  {kOption, "", "constraint/C=", Judged("Constraint")},
  {kOption, "", "gres=", Judged("Gres")},
  {kOption, "", "licenses/L=", Judged("Licenses")},
  {kOption, "", "nodelist/w=", Judged("RequiredNode")},
  {kOption, "", "reservation=", kReserved},
  {kOption, "", "segment=@2405", kNetwork},
  {kOption, "", "batch= bb= bbf= begin/b= cluster-constraint= context= core-spec/S= cores-per-socket= "
   "deadline= delay-boot= dependency/d= extra=@2302 extra-node-info/B= gid= gpus-per-socket= hold/H "
   "mcs-label= network= nodefile/F= power= prefer=@2205 reboot resources=@2511 resv-ports?@2405 "
   "sockets-per-node= thread-spec= tres-per-task=@2302 uid=", Unchecked("", kAlways, kHolds)},
  {kOption, "", "consolidate-segments@2511 contiguous spread-job spread-segments@2511 switches=",
   Unchecked("", kSeveralNodes, kHolds)},
  {kOption, "", "nice? priority=", Unchecked("", kJobsWait, kEither)},
  {kOption, "", "external@2505 overcommit/O", Unchecked("", kAlways, kLoosens)},
  {kOption, "", "distribution/m= use-min-nodes", kChoice},
  {kOption, "", "acctg-freq= chdir/D= container= container-id=@2302 container-type=@2511 cpu-freq= "
   "error/e= export= export-file= get-user-env? gpu-bind= gpu-freq= input/i= kill-on-invalid-dep= "
   "mem-bind= mem-update=@2511 no-kill/k? no-requeue oom-kill-step?@2411 open-mode= output/o= "
   "profile= propagate? requeue? signal= stepmgr@2405 tres-bind=@2311 wait-all-nodes= wrap=", kAfterStart},
  {kOption, "", "comment= job-name/J= mail-type= mail-user= wckey=", kRecords},
  {kOption, "", "autocomplete=@2302 help/h ignore-pbs parsable quiet/Q test-only usage verbose/v "
   "version/V wait/W", Harmless("It is about what sbatch itself does.")},
  {kWord, "gres-flags", "disable-binding enforce-binding", kSize},
  {kWord, "gres-flags", "multiple-tasks-per-sharing one-task-per-sharing", Unchecked("", kSharedGpus, kHolds)},
  {kWord, "hint", "compute_bound memory_bound multithread nomultithread", kSize},

  // Its variables, each of which is treated as its option is.
  {kVariable, "", "SBATCH_ACCOUNT=account SBATCH_ACCTG_FREQ=acctg-freq SBATCH_ARRAY_INX=array "
   "SBATCH_BATCH=batch SBATCH_BURST_BUFFER=bb SBATCH_CLUSTER_CONSTRAINT=cluster-constraint "
   "SBATCH_CLUSTERS=clusters SLURM_CLUSTERS=clusters SBATCH_CONSOLIDATE_SEGMENTS=consolidate-segments "
   "SBATCH_CONSTRAINT=constraint SBATCH_CONTAINER=container SBATCH_CONTAINER_ID=container-id "
   "SBATCH_CONTAINER_TYPE=container-type SBATCH_CORE_SPEC=core-spec SBATCH_CPU_FREQ_REQ=cpu-freq "
   "SBATCH_CPUS_PER_GPU=cpus-per-gpu SBATCH_DEBUG=verbose SBATCH_DELAY_BOOT=delay-boot "
   "SBATCH_DISTRIBUTION=distribution SBATCH_ERROR=error SBATCH_EXCLUSIVE=exclusive "
   "SBATCH_EXPORT=export SBATCH_GET_USER_ENV=get-user-env SBATCH_GPU_BIND=gpu-bind "
   "SBATCH_GPU_FREQ=gpu-freq SBATCH_GPUS=gpus SBATCH_GPUS_PER_NODE=gpus-per-node "
   "SBATCH_GPUS_PER_SOCKET=gpus-per-socket SBATCH_GPUS_PER_TASK=gpus-per-task SBATCH_GRES=gres "
   "SBATCH_GRES_FLAGS=gres-flags SLURM_HINT=hint SBATCH_HINT=hint SBATCH_IGNORE_PBS=ignore-pbs "
   "SBATCH_INPUT=input SBATCH_JOB_NAME=job-name SBATCH_MEM_BIND=mem-bind "
   "SBATCH_MEM_PER_CPU=mem-per-cpu SBATCH_MEM_PER_GPU=mem-per-gpu SBATCH_MEM_PER_NODE=mem "
   "SBATCH_NETWORK=network SBATCH_NO_KILL=no-kill SBATCH_NO_REQUEUE=no-requeue "
   "SBATCH_OPEN_MODE=open-mode SBATCH_OUTPUT=output SBATCH_OVERCOMMIT=overcommit "
   "SBATCH_PARTITION=partition SBATCH_POWER=power SBATCH_PROFILE=profile SBATCH_QOS=qos "
   "SBATCH_REQ_SWITCH=switches SBATCH_REQUEUE=requeue SBATCH_RESERVATION=reservation "
   "SBATCH_SEGMENT_SIZE=segment SBATCH_SIGNAL=signal SBATCH_SPREAD_JOB=spread-job "
   "SBATCH_SPREAD_SEGMENTS=spread-segments SBATCH_THREAD_SPEC=thread-spec "
   "SBATCH_THREADS_PER_CORE=threads-per-core SBATCH_TIMELIMIT=time SBATCH_TRES_BIND=tres-bind "
   "SBATCH_TRES_PER_TASK=tres-per-task SBATCH_USE_MIN_NODES=use-min-nodes SBATCH_WAIT=wait "
   "SBATCH_WAIT_ALL_NODES=wait-all-nodes SBATCH_WCKEY=wckey", Judged("Its option")},
  {kVariable, "", "SBATCH_WAIT4SWITCH", kOtherOption},
};
// clang-format on

}  // namespace

std::span<const Row> Table() { return kRows; }

}  // namespace slurmlens::terms
