// Writes the database that a daemon would have after 62 days with so many jobs, by the daemon's own
// code: each job is seen waiting, running and ended, and has its three events and what it used.
//
//   fill_history FILE JOBS

#include <cstdio>
#include <ctime>
#include <random>

#include "base/text.h"
#include "history/updates.h"
#include "ledger/packer.h"
#include "slurm/records/job_table.h"
#include "store/database.h"

namespace slurmlens {
namespace {

constexpr uint32_t kSeconds = 62 * 86400 - 7200;
constexpr uint32_t kSecondsBetweenReadings = 1800;
constexpr uint32_t kUsers = 2000;

// With the names, paths and sizes of generator.py. `age` counts the readings since it was
// submitted.
absl::Status AddJob(slurm::JobTableBuilder& builder, uint32_t id, UnixTime submitted, int age) {
  std::minstd_rand random(id);
  random.discard(2);
  const double draw = std::uniform_real_distribution()(random);
  const uint32_t user = 1 + static_cast<uint32_t>((kUsers - 1) * draw * draw);
  const uint32_t gpus = 1U << random() % 3, width = random() % 10 == 0 ? 4 : 1;
  const uint32_t first = random() % 3990;
  const std::string home = fmt::format("/home/user{:04}/project{}", user, id % 3);
  const std::string log = fmt::format("{}/slurm-{}.out", home, id);
  const std::string nodes = fmt::format("a100-[{:05}-{:05}]", first, first + width - 1);
  const std::string per_node = fmt::format("gres/gpu:a100:{}", gpus);
  const std::string tres =
      fmt::format("cpu={0},mem={1}G,node={2},billing={0},gres/gpu={3},gres/gpu:a100={3}",
                  4 * gpus * width, 16 * gpus * width, width, gpus * width);
  Job job{.id = {id}, .raw_id = id, .submit_time = submitted, .eligible_time = submitted};
  job.name = builder.Intern(fmt::format("train-lr{}-seed{}", id % 97, id % 1009));
  job.user = builder.Intern(fmt::format("user{:04}", user));
  job.account = builder.Intern(fmt::format("group{:03}", user % 200));
  job.qos = builder.Intern("normal");
  job.work_dir = builder.Intern(home);
  job.uid = 10000 + user;
  job.time_limit_seconds = 86400;
  job.priority = id * 7919 % 100000;
  job.restart_count = 0;
  slurm::JobFields fields{.state = "PENDING", .partitions = "a100", .stdout_path = log};
  fields.resources.tres = tres;
  fields.resources.per_node = per_node;
  fields.job_resources.min_memory_bytes = uint64_t{16384} * gpus * kMiB;
  fields.script.command = builder.Intern(home + "/train.sh");
  if (age > 0) {
    fields.state = age == 1 ? "RUNNING" : id % 8 == 0 ? "FAILED" : "COMPLETED";
    fields.nodes = nodes;
    fields.exit_status = slurm::ExitStatus{.code = static_cast<uint8_t>(id % 8 == 0)};
    job.start_time = submitted + kSecondsBetweenReadings;
    job.end_time = submitted + 2 * kSecondsBetweenReadings;
  }
  return builder.Add(job, fields);
}

void Sample(const JobTable& queue, History& history) {
  auto samples = std::make_shared<RunningSamples>();
  for (const Job& job : queue.jobs) {
    if (!job.end_time) continue;
    const SampledUse::Gpu gpu{static_cast<float>(job.raw_id % 101) / 100, job.raw_id % 101 > 0};
    (*samples)[{job.raw_id, *job.start_time}] = {
        std::vector(job.gpus, gpu), kSecondsBetweenReadings, job.raw_id % 40000 * kMiB};
  }
  history.samples = std::move(samples);
}

void Gather(store::Connection& connection) {
  CompactArena arena;
  for (const JobRun& stored : store::RunsThatWantUse(connection, INT32_MAX, arena)) {
    JobRun run = stored;
    const uint64_t on_node = (run.raw_id % 15000 + 100) * kMiB;
    run.gathered = {uint64_t{run.raw_id} % 7000 * 1001, on_node * run.nodes.size(), on_node, 0,
                    run.nodes.size()};
    run.wants_use = false;
    store::SaveRun(connection, run, &stored);
  }
}

absl::Status Fill(const std::string& path, uint64_t jobs) {
  ASSIGN_OR_RETURN(const auto database, store::Database::Open(path));
  History history{.limits = {std::chrono::days(62), jobs}};
  const int readings = kSeconds / kSecondsBetweenReadings;
  const UnixTime began = std::time(nullptr) - (readings + 2) * kSecondsBetweenReadings;
  for (int reading = 0; reading <= readings + 2; ++reading) {
    slurm::JobTableBuilder builder({});
    for (int wave = std::max(reading - 3, 0); wave < std::min(reading, readings); ++wave) {
      const uint64_t from = jobs * wave / readings, to = jobs * (wave + 1) / readings;
      for (uint64_t i = from; i < to; ++i) {
        const UnixTime submitted = began + wave * kSecondsBetweenReadings +
                                   (i - from) * kSecondsBetweenReadings / (to - from);
        RETURN_IF_ERROR(AddJob(builder, i + 1, submitted, reading - 1 - wave));
      }
    }
    const history::QueueReading queue{
        .jobs = std::make_shared<JobTable>(std::move(builder).Build({})),
        .began = began + reading * kSecondsBetweenReadings,
        .gathers_use = true,
        .whole_seconds = 86400,
        .period = std::chrono::seconds(kSecondsBetweenReadings)};
    Sample(*queue.jobs, history);
    RETURN_IF_ERROR(database->Write([&](store::Connection& connection) {
      history::AddQueue(connection, history, queue);
      Gather(connection);
      ledger::UpdateLedger(connection, history, {});
    }));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace slurmlens

int main(int argc, char** argv) {
  const auto jobs = argc == 3 ? slurmlens::ParseNumber<uint64_t>(argv[2]) : std::nullopt;
  const absl::Status status =
      jobs ? slurmlens::Fill(argv[1], *jobs) : slurmlens::Invalid("usage: fill_history FILE JOBS");
  if (!status.ok()) std::fprintf(stderr, "%s\n", slurmlens::MessageOf(status).c_str());
  return status.ok() ? 0 : 1;
}
