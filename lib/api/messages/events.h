#pragma once

#include "api/messages/job_fields.h"
#include "model/event.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// An event's job in the state that the event put it in, as its run may have gone on since.
JobRun JobAtEvent(const Event& event);

// Makes events' messages, which may have more than the mask.
class EventFields {
 public:
  explicit EventFields(const wire::FieldMask& mask = {});

  // The context must have a database.
  void Fill(const Context& context, const Event& event, v1::Event& out) const;

 private:
  bool has_cursor_;
  bool has_run_;
  std::optional<JobFields> of_job_;
};

}  // namespace slurmlens::api
