#include "store/ledger.h"

#include <cstring>

#include "store/run_rows.h"

namespace slurmlens::store {
namespace {

constexpr size_t kEntriesInRead = 50000;

bool IsInLedger(const JobRun& run) { return !run.is_open() && run.has_started(); }

auto WhatLedgerHas(const JobRun& run) {
  return std::tuple(run.time, run.start_time.get(), run.state.view(), run.gpus, run.number > 0,
                    run.from_accounting, run.is_public, run.extras->failed_node.view(),
                    run.nodes.size(), run.sampled.seconds, run.extras->released_gpu_seconds);
}

template <typename T>
Blob BytesOf(const std::vector<T>& items) {
  return {{reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)}};
}

template <typename T>
void CopyBytes(std::string_view bytes, std::vector<T>& items) {
  items.resize(bytes.size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
}

// Ids count from 0, and no row is ever deleted.
template <typename... Values>
uint32_t IdOf(Connection& connection, std::string_view table, std::string_view columns,
              std::string_view parameters, const Values&... values) {
  const std::string find =
      fmt::format("SELECT id FROM {} WHERE ({}) = ({})", table, columns, parameters);
  if (const auto id = connection.Number(find, values...)) return *id;
  connection.Execute(
      fmt::format(
          "INSERT INTO {0} (id, {1}) VALUES ((SELECT ifnull(max(id) + 1, 0) FROM {0}), {2})", table,
          columns, parameters),
      values...);
  return connection.sqlite().getLastInsertRowid();
}

// Calls `visit` with the word of each node.
void ForEachNodeWord(auto& words, auto visit) {
  bool is_of_run = true;
  for (auto& word : words) {
    if (!is_of_run) visit(word);
    is_of_run = word.is_last;
  }
}

// What is read is used as positions in lists.
void CheckChunk(const LedgerChunk& chunk, bool with_words, const LedgerNames& names) {
  size_t runs = 0;
  bool is_sound = !chunk.entries.empty() && chunk.entries[0].begins_run;
  for (const LedgerEntry& entry : chunk.entries) {
    runs += entry.begins_run;
    is_sound &= entry.group < names.groups.size();
  }
  ForEachNodeWord(chunk.words,
                  [&](LedgerWord word) { is_sound &= word.value < names.nodes.size(); });
  const size_t lists = std::ranges::count_if(chunk.words, [](auto word) { return word.is_last; });
  if (!is_sound || (with_words && lists != runs)) ThrowDamaged("its ledger cannot be read");
}

}  // namespace

void InvalidateChunks(Connection& connection, const JobRun& run, const JobRun* stored) {
  if (stored != nullptr && WhatLedgerHas(run) == WhatLedgerHas(*stored)) return;
  for (const JobRun* one : {&run, stored}) {
    if (one == nullptr || !IsInLedger(*one)) continue;
    connection.Execute(
        "INSERT INTO ledger VALUES (?, 0, x'', x'') ON CONFLICT DO UPDATE "
        "SET first_start = 0, entries = x'', words = x'' WHERE first_start != 0",
        one->time / kChunkSeconds * kChunkSeconds);
  }
}

std::optional<UnixTime> LastUnpackedChunk(Connection& connection, UnixTime time) {
  return connection.Number(
      "SELECT start FROM ledger INDEXED BY unpacked_chunks WHERE first_start = 0 AND start <= ? "
      "ORDER BY start DESC LIMIT 1",
      int64_t{time} - kChunkSeconds);
}

void SaveChunk(Connection& connection, LedgerChunk chunk, const LedgerNames& names) {
  if (chunk.entries.empty())
    return connection.Execute("DELETE FROM ledger WHERE start = ?", chunk.start);
  std::vector<uint32_t> groups, nodes;
  groups.reserve(names.groups.size());
  nodes.reserve(names.nodes.size());
  for (const LedgerGroup& group : names.groups) {
    groups.push_back(IdOf(
        connection, "ledger_groups", "user, uid, account, partition, gpu_model, origin",
        "?, ?, ?, ?, ?, ?", group.user, group.uid, group.account, group.partition, group.gpu_model,
        (group.from_accounting ? kFromAccounting : 0) | (group.is_public ? kFromPublicFile : 0)));
  }
  for (const std::string& node : names.nodes)
    nodes.push_back(IdOf(connection, "ledger_nodes", "name", "?", node));
  UnixTime first_start = UINT32_MAX;
  for (LedgerEntry& entry : chunk.entries) {
    entry.group = groups[entry.group];
    first_start = std::min(first_start, entry.start);
  }
  ForEachNodeWord(chunk.words, [&](LedgerWord& word) { word.value = nodes[word.value]; });
  connection.Execute("REPLACE INTO ledger VALUES (?, ?, ?, ?)", chunk.start,
                     std::max<UnixTime>(first_start, 1), BytesOf(chunk.entries),
                     BytesOf(chunk.words));
}

void DropChunks(Connection& connection, UnixTime time) {
  connection.Execute("DELETE FROM ledger WHERE start <= ?", int64_t{time} - kChunkSeconds);
}

void ReadLedgerNames(Connection& connection, bool with_nodes, LedgerNames& names) {
  for (Rows rows = connection.Query(
           "SELECT user, uid, account, partition, gpu_model, origin FROM ledger_groups "
           "WHERE id >= ? ORDER BY id",
           names.groups.size());
       rows.Next();) {
    names.groups.push_back({std::string(rows.Bytes(0)), rows.Number(1), std::string(rows.Bytes(2)),
                            std::string(rows.Bytes(3)), std::string(rows.Bytes(4)),
                            (rows.Number(5) & kFromAccounting) != 0,
                            (rows.Number(5) & kFromPublicFile) != 0});
  }
  if (!with_nodes) return;
  for (Rows rows = connection.Query("SELECT name FROM ledger_nodes WHERE id >= ? ORDER BY id",
                                    names.nodes.size());
       rows.Next();)
    names.nodes.emplace_back(rows.Bytes(0));
}

ChunkRead ReadChunks(Connection& connection, UnixTime from, UnixTime until, bool with_words,
                     const LedgerNames& names,
                     const std::function<void(const LedgerChunk&)>& visit) {
  Rows rows = connection.Query(
      fmt::format(
          "SELECT start, first_start, entries{} FROM ledger WHERE start >= ?1 AND "
          "start < ?2 + (SELECT longest_run FROM state) AND first_start < ?2 ORDER BY start",
          with_words ? ", words" : ""),
      from, until);
  LedgerChunk chunk;
  for (size_t entries = 0; rows.Next(); entries += chunk.entries.size()) {
    chunk.start = rows.Number(0);
    if (rows.Number(1) == 0 || entries >= kEntriesInRead)
      return {.next = chunk.start, .is_unpacked = rows.Number(1) == 0};
    CopyBytes(rows.Bytes(2), chunk.entries);
    if (with_words) CopyBytes(rows.Bytes(3), chunk.words);
    CheckChunk(chunk, with_words, names);
    visit(chunk);
  }
  return {.is_last = true};
}

}  // namespace slurmlens::store
