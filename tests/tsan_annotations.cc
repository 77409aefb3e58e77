// Linked into the programs of a TSan build. Debian's gRPC and Abseil are not built for TSan, which
// therefore cannot see how they hand data between threads. Each function here takes the place of
// one of theirs, calls it, and tells TSan of the ordering that it guarantees. Nothing is ignored.

#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#include <atomic>
#include <cstring>
#include <thread>

#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <grpc/grpc.h>
#include <grpc/slice.h>
#include <grpcpp/support/server_callback.h>

namespace {

// The library's function that `ours` replaces. A member function takes its object first.
template <typename Function, typename Ours>
Function* Replaced(Ours ours) {
  void* address = nullptr;
  std::memcpy(static_cast<void*>(&address), &ours, sizeof(address));
  Dl_info symbol{};
  dladdr(address, &symbol);
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol.dli_sname));
}

struct SliceOwner {
  void (*destroy)(void*);
  void* data;
};

}  // namespace

// gRPC's locks are all Abseil's.
void absl::Mutex::Lock() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  static const auto real = Replaced<void(Mutex*)>(&Mutex::Lock);
  real(this);
  __tsan_acquire(this);
}

bool absl::Mutex::TryLock() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  static const auto real = Replaced<bool(Mutex*)>(&Mutex::TryLock);
  const bool locked = real(this);
  if (locked) __tsan_acquire(this);
  return locked;
}

void absl::Mutex::Unlock() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  static const auto real = Replaced<void(Mutex*)>(&Mutex::Unlock);
  __tsan_release(this);
  real(this);
}

void absl::CondVar::Wait(Mutex* mutex) {
  static const auto real = Replaced<void(CondVar*, Mutex*)>(&CondVar::Wait);
  __tsan_release(mutex);
  real(this, mutex);
  __tsan_acquire(mutex);
}

bool absl::CondVar::WaitWithDeadline(Mutex* mutex, Time deadline) {
  static const auto real = Replaced<bool(CondVar*, Mutex*, Time)>(&CondVar::WaitWithDeadline);
  __tsan_release(mutex);
  const bool timed_out = real(this, mutex, deadline);
  __tsan_acquire(mutex);
  return timed_out;
}

// Every owner of a Status lets go of it before the last one frees it.
void absl::Status::UnrefNonInlined(uintptr_t rep) {
  static const auto real = Replaced<void(uintptr_t)>(&Status::UnrefNonInlined);
  // A relaxed lock keeps the three steps together, and shows TSan no ordering of its own.
  static std::atomic_flag busy;
  while (busy.test_and_set(std::memory_order_relaxed)) std::this_thread::yield();
  __tsan_release(RepToPointer(rep));
  __tsan_acquire(RepToPointer(rep));
  real(rep);
  busy.clear(std::memory_order_relaxed);
}

// An operation starts before its tag comes out of a completion queue.
grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t count, void* tag,
                                      void* reserved) {
  static const auto real = Replaced<decltype(grpc_call_start_batch)>(&grpc_call_start_batch);
  __tsan_release(tag);
  return real(call, ops, count, tag, reserved);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* queue, gpr_timespec deadline,
                                      void* reserved) {
  static const auto real =
      Replaced<decltype(grpc_completion_queue_next)>(&grpc_completion_queue_next);
  const grpc_event event = real(queue, deadline, reserved);
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}

// A call is done only after every holder of a reference has dropped it. The library may drop the
// last.
void grpc::internal::ServerCallbackCall::ScheduleOnDone(bool inline_ondone) {
  static const auto real =
      Replaced<void(ServerCallbackCall*, bool)>(&ServerCallbackCall::ScheduleOnDone);
  __tsan_acquire(&callbacks_outstanding_);
  real(this, inline_ondone);
}

// A slice is made before its last reference is dropped.
grpc_slice grpc_slice_new_with_user_data(void* bytes, size_t size, void (*destroy)(void*),
                                         void* data) {
  static const auto real =
      Replaced<decltype(grpc_slice_new_with_user_data)>(&grpc_slice_new_with_user_data);
  const auto destroy_owner = [](void* address) {
    __tsan_acquire(address);
    const auto* owner = static_cast<SliceOwner*>(address);
    owner->destroy(owner->data);
    delete owner;
  };
  auto* owner = new SliceOwner{destroy, data};
  __tsan_release(owner);
  return real(bytes, size, destroy_owner, owner);
}
