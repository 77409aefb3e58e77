// Short names for the API's types, which ./dev lint generates from /openapi.json.

// The schema cannot say that a message is always sent. Those with these names are.
type AlwaysSent = "snapshot" | "gpus" | "cpus" | "memory" | "node" | "job" | "caller" | "partition" | "total" | "by_outcome" | "by_use";
type Sent<T> = T extends (infer Item)[] ? Sent<Item>[]
  : T extends object ? { [K in keyof T]: Sent<T[K]> } & { [K in keyof T & AlwaysSent as NonNullable<T[K]> extends object ? K : never]-?: Sent<NonNullable<T[K]>> }
  : T;
type Schemas = import("../.cache/api").components["schemas"];
type Api<Name extends keyof Schemas> = Sent<Schemas[Name]>;

type Reply = { snapshot: Api<"Snapshot"> };
type GpuCounts = Api<"GpuCounts">;
type GpuState = Exclude<keyof GpuCounts, "total">;
type ClusterNode = Api<"Node">;
type Partition = Api<"Partition">;
type JobGpus = Api<"JobGpus">;
type Limit = Api<"Limit">;
type Mention = Api<"Mention">;
type Reservation = Api<"Reservation">;
type GpuUsage = Api<"GpuUsage">;
type Job = Api<"Job">;
type PartitionFit = Api<"PartitionFit">;
type ReportRow = Api<"ReportRow">;
type Source = Api<"Source">;
type GpusReply = Api<"ListGpuModelsResponse">;
type PartitionsReply = Api<"ListPartitionsResponse">;
type NodesReply = Api<"ListNodesResponse">;
type NodeReply = Api<"GetNodeResponse">;
type UsersReply = Api<"ListUsersResponse">;
type JobsReply = Api<"ListJobsResponse">;
type HistoryReply = Api<"ListFinishedJobsResponse">;
type UnusedReply = Api<"ListUnusedGpusResponse">;
type JobReply = Api<"GetJobResponse">;
type LimitsReply = Api<"ListLimitsResponse">;
type ReservationsReply = Api<"ListReservationsResponse">;
type FitReply = Api<"FindCapacityResponse">;
type ReasonsReply = Api<"ListNodeReasonsResponse">;
type FailingReply = Api<"ListFailingNodesResponse">;
type FreedReply = Api<"GetFreedGpusResponse">;
type ReportReply = Api<"GetReportResponse">;
type EventsReply = Api<"ListEventsResponse">;
type SharesReply = Api<"ListFairSharesResponse">;
type StatusReply = Api<"GetStatusResponse">;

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
  // The fields of an item that its cell reads.
  fields?: string;
  isNumber?: boolean;
  isWide?: boolean;
  // The API's `order` that a first press on the title asks for.
  order?: string;
};
// A part of a bar. `text` is its value as it is shown.
type Part = { key: string; label: string; value: number; text: string; href?: string; meaning?: string };
type AskOptions<T> = {
  // Another key makes it another query.
  key?: string;
  // The one source whose runs can change the answer.
  source?: string;
  // Parameters that are worked out each time it is sent.
  more?: () => Query;
  // Whether it is not to be sent again, unless it has failed for a reason that may pass.
  isSettled?: (reply?: T) => boolean;
};
