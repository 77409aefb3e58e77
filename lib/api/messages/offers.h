#pragma once

#include "fit/search/costs.h"
#include "sbatch/asked_job.h"

namespace slurmlens::api {

// Each cost's sentence is without marks.
void FillCosts(std::span<const fit::Cost> costs, google::protobuf::RepeatedPtrField<v1::Cost>& out);

// `request` is the one that is offered. `job` has what was asked for.
void FillOffer(const fit::FitContext& context, const sbatch::AskedJob& job,
               const fit::Request& request, const fit::Offer& offer, v1::PartitionFit& out);

}  // namespace slurmlens::api
