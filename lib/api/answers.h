#pragma once

// The methods that answer from the snapshot alone. The schema documents them.

#include "api/context.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

absl::StatusOr<v1::ListNodesResponse> ListNodes(const Context&, const v1::ListNodesRequest&);
absl::StatusOr<v1::GetNodeResponse> GetNode(const Context&, const v1::GetNodeRequest&);
absl::StatusOr<v1::ListPartitionsResponse> ListPartitions(const Context&,
                                                          const v1::ListPartitionsRequest&);
absl::StatusOr<v1::ListGpuModelsResponse> ListGpuModels(const Context&,
                                                        const v1::ListGpuModelsRequest&);
absl::StatusOr<v1::ListUsersResponse> ListUsers(const Context&, const v1::ListUsersRequest&);
absl::StatusOr<v1::ListAccountsResponse> ListAccounts(const Context&,
                                                      const v1::ListAccountsRequest&);
absl::StatusOr<v1::ListJobsResponse> ListJobs(const Context&, const v1::ListJobsRequest&);
absl::StatusOr<v1::GetJobResponse> GetJob(const Context&, const v1::GetJobRequest&);
absl::StatusOr<v1::GetStatusResponse> GetStatus(const Context&, const v1::GetStatusRequest&);

}  // namespace slurmlens::api
