// The parts of the API's replies that the page reads. proto/ describes each field.

type GpuState = "idle" | "allocated" | "planned" | "stranded" | "reserved" | "powered_down" | "unavailable";
type GpuCounts = Record<GpuState | "total", number>;
type ModelGpus = { model: string; gpus: GpuCounts };
type Reply = { snapshot: { collected_at?: string; stale: boolean; warnings: { message: string }[] } };

type Resources = {
  name: string;
  cpus: { idle: number; total: number };
  memory: { idle_bytes: number; total_bytes: number };
  gpus: GpuCounts;
  gpu_models: ModelGpus[];
};
type ClusterNode = Resources & {
  state: string; flags: string[]; available: boolean; reason?: string;
  partitions: string[]; features: string[]; job_ids: string[];
};
type Partition = Resources & { state?: string; hidden?: boolean; is_default?: boolean; pending_gpus?: number };
type User = {
  name: string;
  gpus: { running: number; suspended: number; pending: number; pending_eligible: number };
  jobs: { running: number; pending: number };
};
type Replica = {
  id: number; phase: string; node?: string; cpus?: number; memory_bytes?: number; gpus?: number;
  gpu_indices: number[];
};
type Job = {
  id: string; name: string; user: string; account?: string; qos?: string; partitions: string[];
  state: string; phase: string; reason?: string; explanation?: string; dependency?: string;
  nodes: string[]; gpus?: number; gpu_models: string[]; cpus?: number; memory_bytes?: number;
  array_task_ids?: string; member_counts: Record<string, number>;
  submit_time?: string; start_time?: string; expected_start_time?: string; end_time?: string;
  expected_end_time?: string; reservation?: string; preemptible?: boolean; advice?: string;
  time_limit_seconds?: number; exit_code?: number; signal?: number;
  command?: string; work_dir?: string; stdout_path?: string;
  roles: { name: string; replicas: Replica[] }[];
  steps: { id: string; name: string; state: string }[];
};
type PartitionFit = {
  name: string; nodes: string[]; matching_nodes: number; command: string; how: string;
  preemptible?: boolean; expected_start_time?: string;
};
type Source = {
  name: string; stale: boolean; withdrawn: boolean; error?: string; period_seconds: number;
  last_success_time?: string; last_attempt_time?: string;
};

type GpusReply = Reply & { gpus: GpuCounts; models: (ModelGpus & { max_idle_on_node: number })[] };
type PartitionsReply = Reply & { partitions: Partition[] };
type NodesReply = Reply & { nodes: ClusterNode[] };
type UsersReply = Reply & { users: User[]; total_size: number };
type JobsReply = Reply & { jobs: Job[]; total_size: number };
type JobReply = Reply & { job: Job };
type FitReply = Reply & {
  fits: boolean; explanation: string; partitions: PartitionFit[]; nearest?: { partition: PartitionFit };
  never: boolean; later: PartitionFit[]; blockers: { message: string; permanent: boolean }[]; unchecked: string[];
};
type StatusReply = Reply & { version: string; slurm_version?: string; cluster_name?: string; sources: Source[] };

// What the DOM helpers accept. Anything false or absent is left out.
type Content = Node | string | false | undefined | Content[];
