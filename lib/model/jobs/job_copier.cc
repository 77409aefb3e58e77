#include "model/jobs/job_copier.h"

namespace slurmlens {

CompactNames JobCopier::Copy(CompactNames names) {
  const auto [copy, is_new] = names_.try_emplace(names.data());
  if (is_new) {
    std::vector<std::string_view> interned;
    for (const std::string_view name : names) interned.push_back(interner_.Intern(name));
    copy->second = arena_.Copy(interned);
  }
  return copy->second;
}

CompactPtr<JobResources> JobCopier::Copy(JobResources resources) {
  const auto [types, is_new] = gpu_types_.try_emplace(resources.gpu_types.data());
  if (is_new) {
    std::vector<TypedGpus> interned;
    for (const TypedGpus& gpus : resources.gpu_types)
      interned.push_back({interner_.Intern(gpus.type), gpus.count});
    types->second = arena_.Copy(interned);
  }
  resources.gpu_types = types->second;
  resources.features = Copy(resources.features);
  for (CompactText* text : {&resources.constraint, &resources.gres_per_node})
    *text = interner_.Intern(*text);
  return interner_.InternValue(resources);
}

CompactPtr<JobScript> JobCopier::Copy(JobScript script) {
  for (CompactText* text :
       {&script.command, &script.stdout_path, &script.stderr_path, &script.sluid})
    *text = interner_.Intern(*text);
  return interner_.InternValue(script);
}

CompactPtr<JobExtras> JobCopier::Copy(JobExtras extras) {
  for (CompactText* text : {&extras.reservation, &extras.comment, &extras.admin_comment})
    *text = interner_.Intern(*text);
  extras.task_ranges =
      arena_.Copy(std::vector<TaskRange>(extras.task_ranges.begin(), extras.task_ranges.end()));
  extras.scheduled_nodes = {};
  extras.placements = {};
  return interner_.InternValue(extras);
}

Job JobCopier::Copy(Job job) {
  for (CompactText* text : {&job.task_list, &job.name, &job.user, &job.account, &job.qos,
                            &job.state, &job.reason, &job.dependency, &job.work_dir})
    *text = interner_.Intern(*text);
  job.partitions = Copy(job.partitions);
  job.nodes = Copy(job.nodes);
  job.resources = Copy(*job.resources);
  job.script = Copy(*job.script);
  job.extras = Copy(*job.extras);
  job.options = {};
  return job;
}

}  // namespace slurmlens
