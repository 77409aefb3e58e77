#pragma once

// The methods. The schema documents them.

#include "call/context.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

Outcome<v1::ListNodesResponse> ListNodes(const Context&, const v1::ListNodesRequest&);
absl::StatusOr<v1::GetNodeResponse> GetNode(const Context&, const v1::GetNodeRequest&);
absl::StatusOr<v1::ListNodeReasonsResponse> ListNodeReasons(const Context&,
                                                            const v1::ListNodeReasonsRequest&);
Outcome<v1::ListPartitionsResponse> ListPartitions(const Context&,
                                                   const v1::ListPartitionsRequest&);
absl::StatusOr<v1::ListGpuModelsResponse> ListGpuModels(const Context&,
                                                        const v1::ListGpuModelsRequest&);
absl::StatusOr<v1::GetFreedGpusResponse> GetFreedGpus(const Context&,
                                                      const v1::GetFreedGpusRequest&);
absl::StatusOr<v1::ListUsersResponse> ListUsers(const Context&, const v1::ListUsersRequest&);
absl::StatusOr<v1::ListAccountsResponse> ListAccounts(const Context&,
                                                      const v1::ListAccountsRequest&);
Outcome<v1::ListJobsResponse> ListJobs(const Context&, const v1::ListJobsRequest&);
Outcome<v1::ListFinishedJobsResponse> ListFinishedJobs(const Context&,
                                                       const v1::ListFinishedJobsRequest&);
Outcome<v1::ListRunsResponse> ListRuns(const Context&, const v1::ListRunsRequest&);
Outcome<v1::ListEventsResponse> ListEvents(const Context&, const v1::ListEventsRequest&);
Outcome<v1::GetJobResponse> GetJob(const Context&, const v1::GetJobRequest&);
Outcome<v1::BatchGetJobsResponse> BatchGetJobs(const Context&, const v1::BatchGetJobsRequest&);
Outcome<v1::WaitJobResponse> WaitJob(const Context&, const v1::WaitJobRequest&);
// These give their messages to CallState::send. A reply only ends the stream.
Outcome<v1::WaitJobsResponse> WaitJobs(const Context&, const v1::WaitJobsRequest&);
Outcome<v1::WatchJobsResponse> WatchJobs(const Context&, const v1::WatchJobsRequest&);
Outcome<v1::WatchEventsResponse> WatchEvents(const Context&, const v1::WatchEventsRequest&);
Outcome<v1::FindCapacityResponse> FindCapacity(const Context&, const v1::FindCapacityRequest&);
Outcome<v1::ListLimitsResponse> ListLimits(const Context&, const v1::ListLimitsRequest&);
Outcome<v1::ListReservationsResponse> ListReservations(const Context&,
                                                       const v1::ListReservationsRequest&);
Outcome<v1::ListUnusedGpusResponse> ListUnusedGpus(const Context&,
                                                   const v1::ListUnusedGpusRequest&);
Outcome<v1::GetReportResponse> GetReport(const Context&, const v1::GetReportRequest&);
Outcome<v1::ListFailingNodesResponse> ListFailingNodes(const Context&,
                                                       const v1::ListFailingNodesRequest&);
Outcome<v1::ListFairSharesResponse> ListFairShares(const Context&,
                                                   const v1::ListFairSharesRequest&);
absl::StatusOr<v1::GetStatusResponse> GetStatus(const Context&, const v1::GetStatusRequest&);

// Whether GetJob has only one small record to describe, and no advice to give.
bool IsSmallJob(const Context&, const v1::GetJobRequest&);

}  // namespace slurmlens::api
