// The parts of the API's replies that the page reads. proto/ describes each field.

type GpuState = "idle" | "allocated" | "planned" | "stranded" | "reserved" | "powered_down" | "unavailable";
type GpuCounts = Record<GpuState | "total", number>;
type ModelGpus = { model: string; gpus: GpuCounts };
type Reply = { snapshot: { collected_at?: string; stale: boolean; warnings: { code: string; message: string }[] } };

type Resources = {
  name: string;
  cpus: { idle: number; total: number };
  memory: { idle_bytes: number; total_bytes: number };
  gpus: GpuCounts;
  gpu_models: ModelGpus[];
};
type ClusterNode = Resources & {
  state: string; flags: string[]; available: boolean; reason?: string; reason_time?: string;
  partitions: string[]; features: string[]; job_ids: string[];
};
type Partition = Resources & { state?: string; hidden?: boolean; is_default?: boolean; pending_gpus?: number };
type JobGpus = { running: number; suspended: number; pending: number; pending_eligible: number };
type Limit = {
  scope: string; name: string; rule: string; resource: string; limit: number; used?: number; unit: string;
  user?: string; qos?: string; partitions: string[];
};
type Blocker = { message: string; permanent: boolean; limit?: Limit };
type Reservation = {
  name: string; start_time: string; end_time?: string; active: boolean; nodes: string[]; gpus?: number; gpu_models: string[];
  usable?: boolean; users: string[]; accounts: string[]; groups: string[]; flags: string[];
};
type GpuUsage = {
  busy_ratio?: number; memory_bytes?: number; measured_gpus: number; unused_gpus: number; unmeasured_gpus: number;
  unmeasured_reason?: string; unused_by_node: { node: string; gpu_indices: number[] }[];
  window_seconds: number; measured_at: string; stale: boolean;
};
type Replica = { id: number; job_id: string; node?: string; cpus?: number; memory_bytes?: number; gpus?: number; gpu_indices: number[] };
type Job = {
  id: string; raw_id: string; name: string; user: string; account?: string; qos?: string; partitions: string[];
  state: string; phase: string; reason?: string; explanation?: string; dependency?: string; blocker?: Blocker; advice?: string;
  nodes: string[]; scheduled_nodes: string[]; node_count?: number; cpus?: number; memory_bytes?: number;
  gpus?: number; total_gpus?: number; shards?: number; gpu_models: string[]; gpu_usage?: GpuUsage;
  array_tasks?: number; array_task_ids?: string; failed_task_ids?: string; members: Job[]; member_counts: Record<string, number>;
  submit_time?: string; start_time?: string; expected_start_time?: string; end_time?: string; expected_end_time?: string;
  reservation?: string; preemptible?: boolean; jobs_ahead?: number; time_limit_seconds?: number; run_seconds?: number;
  exit_code?: number; exit_code_uncertain?: boolean; signal?: number; cancelled_by?: string; restart_count?: number;
  command?: string; work_dir?: string; stdout_path?: string; stderr_path?: string; comment?: string; admin_comment?: string;
  roles: { name: string; replicas: Replica[] }[];
  steps: { id: string; name: string; state: string; nodes: string[]; start_time?: string }[];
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
type NodesReply = Reply & { nodes: ClusterNode[]; total_size: number };
type NodeReply = Reply & { node: ClusterNode };
type UsersReply = Reply & { users: { name: string; gpus: JobGpus }[]; total_size: number; gpus: JobGpus; shards: number };
type JobsReply = Reply & { jobs: Job[]; total_size: number };
type HistoryReply = JobsReply & { covered_since?: string };
type UnusedReply = JobsReply & {
  users: { name: string; unused_gpus: number; measured_gpus: number; jobs: number }[];
  unused_gpus: number; measured_gpus: number; unmeasured_gpus: number; unused_below: number; window_seconds: number;
};
type JobReply = Reply & { job: Job };
type LimitsReply = Reply & { limits: Limit[] };
type ReservationsReply = Reply & { reservations: Reservation[] };
type FitReply = Reply & {
  fits: boolean; explanation: string; partitions: PartitionFit[]; nearest?: { partition: PartitionFit };
  never: boolean; later: PartitionFit[]; blockers: Blocker[]; unchecked: string[];
};
type StatusReply = Reply & {
  version: string; slurm_version?: string; cluster_name?: string; sources: Source[];
  caller: { uid?: number; user?: string; admin: boolean; may_send_token: boolean };
};

// The page's own.

// What the DOM helpers accept. Anything false or absent is left out.
type Content = Node | string | false | undefined | Content[];
type Attributes = Record<string, string | false | undefined>;
type Query = Record<string, string | undefined>;
// "#/VIEW/NAME?QUERY"
type Address = { view: string; name: string; query: Query };
type View = (address: Address) => Content;
type Column<T> = {
  title: string;
  cell: (item: T) => Content;
  isNumber?: boolean;
  isWide?: boolean;
  // The API's `order` that a first press on the title asks for.
  order?: string;
};
type AskOptions<T> = {
  // Another key makes it another question.
  key?: string;
  // The one source whose runs can change the answer.
  source?: string;
  // Parameters that are worked out each time it is sent.
  more?: () => Query;
  // Whether it is not to be sent again.
  isSettled?: (question: { reply?: T; error?: { status: number } }) => boolean;
};
