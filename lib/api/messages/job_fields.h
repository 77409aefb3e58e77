#pragma once

// One record of a job as a message, with only the work that the wanted fields need.

#include "call/context.h"
#include "slurmlens/v1/slurmlens.pb.h"
#include "wire/field_mask.h"

namespace slurmlens::api {

// Accounting has only the GPUs that are in AccountingStorageTRES.
bool KnowsGpus(const Context& context, const Job& job);

// The history adds to the controller's record who cancelled the job, which is accounting's to hide.
Job WithoutPrivateParts(const Context& context, Job job, CompactArena& arena);

void AddModels(const Context& context, const Job& job, v1::Job& out);
void FillPaths(const Context& context, const Job& job, bool is_array, v1::Job& out);

struct JobPart;

class JobFields {
 public:
  explicit JobFields(wire::FieldMask mask);
  // From a request's `fields`.
  static absl::StatusOr<JobFields> Parse(std::string_view paths);
  static const JobFields& All();

  // What the record says by itself, however old it is.
  void FillRecord(const Context& context, const Job& job, WallTime observed, v1::Job& out) const;
  // The same with what the snapshot says of it, as the queue's lists have it.
  void Fill(const Context& context, const Job& job, WallTime observed, v1::Job& out) const;

  // `names` has spaces between them.
  bool HasAnyOf(std::string_view names) const;
  // For a message to which more has been added.
  void Trim(v1::Job& out) const { mask_.Trim(out); }

 private:
  wire::FieldMask mask_;
  std::vector<const JobPart*> of_record_;
  std::vector<const JobPart*> all_;
  bool fills_more_ = false;  // Than the mask has.
};

}  // namespace slurmlens::api
