// The C library's calls that must know of managed memory. These definitions come before the
// library's own, which they then call.
//
// Linux answers a buffer that is protected with EFAULT, not with a signal, so the buffer is held on
// the host for the call. And it ends a process that faults with SIGSEGV blocked or without the
// runtime's handler.
#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <optional>
#include <vector>

#include "sw/cuda/rebinding.hpp"
#include "sw/runtime/host_faults.hpp"
#include "sw/runtime/lock.hpp"
#include "sw/runtime/managed_memory.hpp"

namespace heddle::cuda {
namespace {

using runtime::Lock;
using runtime::ManagedMemory;

/// The definition that ours hides. It may be needed before this library's constructors have run.
class Hidden {
 public:
  constexpr explicit Hidden(const char* name) : name_(name) {}

  void* find() {
    if (function_ == nullptr) function_ = dlsym(RTLD_NEXT, name_);
    if (function_ == nullptr) function_ = dlsym(dlopen("libc.so.6", RTLD_LAZY), name_);
    return function_;
  }

 private:
  const char* name_;
  std::atomic<void*> function_ = nullptr;
};

/// Holds whatever part of a call's buffers is managed.
class HeldBuffers {
 public:
  HeldBuffers(const void* data, size_t bytes) { add(data, bytes); }
  HeldBuffers(const iovec* parts, int count) { add_all(parts, count); }
  explicit HeldBuffers(const msghdr* message) {
    if (message == nullptr || ManagedMemory::existing() == nullptr) return;
    add(message, sizeof *message);
    add_all(message->msg_iov, message->msg_iovlen);
  }
  HeldBuffers(const HeldBuffers&) = delete;
  HeldBuffers& operator=(const HeldBuffers&) = delete;

  ~HeldBuffers() {
    for (const auto range : ranges_) with_memory([&](auto& memory) { memory.release(range); });
  }

 private:
  template <class Work>
  static void with_memory(const Work& work) {
    ManagedMemory* const memory = ManagedMemory::existing();
    if (memory == nullptr) return;
    const int error = errno;
    {
      std::optional<Lock> lock;
      if (!Lock::is_held()) lock.emplace();
      work(*memory);
    }
    errno = error;
  }

  void add(const void* data, size_t bytes) {
    if (!HEDDLE_IS_MANAGED(reinterpret_cast<std::uintptr_t>(data))) return;
    with_memory([&](ManagedMemory& memory) {
      if (const auto range = memory.hold(data, bytes); !range.empty()) ranges_.push_back(range);
    });
  }

  void add_all(const iovec* parts, size_t count) {
    if (parts == nullptr || count > IOV_MAX || ManagedMemory::existing() == nullptr) return;
    add(parts, count * sizeof *parts);
    for (const iovec& part : std::span(parts, count)) add(part.iov_base, part.iov_len);
  }

  std::vector<std::span<std::byte>> ranges_;
};

const sigset_t* without_faults(int how, const sigset_t* signals, sigset_t& copy) {
  if (signals == nullptr || how == SIG_UNBLOCK) return signals;
  copy = *signals;
  sigdelset(&copy, SIGSEGV);
  return &copy;
}

/// Sets `previous`, unless the C library is to do the work.
bool exchange_handler(int signal, sighandler_t handler, int flags, sighandler_t& previous) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  if (signal != SIGSEGV || !runtime::exchange_fault_action(&action, &action)) return false;
  previous = action.sa_handler;
  return true;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier)

// The labels keep each apart from the library's declaration, and give it an address of its own. The
// hidden one is looked up at the start, since a signal handler could not.
#define WRAPPER(result, name, parameters)                                               \
  static constinit Hidden hidden_##name(#name);                                         \
  static result wrapper_##name parameters asm("wrapper_of_" #name);                     \
  [[gnu::alias("wrapper_of_" #name)]] result public_##name parameters asm(#name);       \
  [[gnu::constructor]] static void announce_##name() {                                  \
    wish_to_wrap(#name, hidden_##name.find(), reinterpret_cast<void*>(wrapper_##name)); \
  }                                                                                     \
  static result wrapper_##name parameters
#define HIDDEN(name) reinterpret_cast<decltype(&wrapper_##name)>(hidden_##name.find())

#define WITH_BUFFERS(result, name, parameters, arguments, ...) \
  WRAPPER(result, name, parameters) {                          \
    const HeldBuffers held(__VA_ARGS__);                       \
    return HIDDEN(name) arguments;                             \
  }

// The calls by the shapes of their parameters. `room` is _FORTIFY_SOURCE's.
#define PLAIN(name) \
  WITH_BUFFERS(ssize_t, name, (int file, void* data, size_t n), (file, data, n), data, n)
#define PLAIN_AND(name, Type)                                                                     \
  WITH_BUFFERS(ssize_t, name, (int file, void* data, size_t n, Type more), (file, data, n, more), \
               data, n)
#define CHECKED_AND(name, Type)                                                         \
  WITH_BUFFERS(ssize_t, name, (int file, void* data, size_t n, Type more, size_t room), \
               (file, data, n, more, room), data, n)
#define ADDRESSED(name, Length)                                                                   \
  WITH_BUFFERS(ssize_t, name, (int file, void* data, size_t n, int flags, void* peer, Length at), \
               (file, data, n, flags, peer, at), data, n)
#define VECTOR(name) \
  WITH_BUFFERS(ssize_t, name, (int file, const iovec* parts, int n), (file, parts, n), parts, n)
#define VECTOR_AT(name)                                                        \
  WITH_BUFFERS(ssize_t, name, (int file, const iovec* parts, int n, off_t at), \
               (file, parts, n, at), parts, n)
#define VECTOR_WITH_FLAGS(name)                                                           \
  WITH_BUFFERS(ssize_t, name, (int file, const iovec* parts, int n, off_t at, int flags), \
               (file, parts, n, at, flags), parts, n)
#define MESSAGE(name)                                                       \
  WITH_BUFFERS(ssize_t, name, (int file, const msghdr* message, int flags), \
               (file, message, flags), message)
#define STREAM(name)                                                          \
  WITH_BUFFERS(size_t, name, (void* data, size_t size, size_t n, FILE* file), \
               (data, size, n, file), data, size* n)
#define CHECKED_STREAM(name)                                                               \
  WITH_BUFFERS(size_t, name, (void* data, size_t room, size_t size, size_t n, FILE* file), \
               (data, room, size, n, file), data, size* n)

// clang-format off
PLAIN(read) PLAIN(write) PLAIN_AND(__read_chk, size_t)
PLAIN_AND(pread, off_t) PLAIN_AND(pread64, off_t) PLAIN_AND(pwrite, off_t) PLAIN_AND(pwrite64, off_t)
CHECKED_AND(__pread_chk, off_t) CHECKED_AND(__pread64_chk, off_t)
VECTOR(readv) VECTOR(writev)
VECTOR_AT(preadv) VECTOR_AT(preadv64) VECTOR_AT(pwritev) VECTOR_AT(pwritev64)
VECTOR_WITH_FLAGS(preadv2) VECTOR_WITH_FLAGS(preadv64v2)
VECTOR_WITH_FLAGS(pwritev2) VECTOR_WITH_FLAGS(pwritev64v2)
PLAIN_AND(recv, int) PLAIN_AND(send, int) CHECKED_AND(__recv_chk, size_t)
ADDRESSED(recvfrom, socklen_t*) ADDRESSED(sendto, socklen_t) MESSAGE(recvmsg) MESSAGE(sendmsg)
STREAM(fread) STREAM(fwrite) STREAM(fread_unlocked) STREAM(fwrite_unlocked)
CHECKED_STREAM(__fread_chk) CHECKED_STREAM(__fread_unlocked_chk)
WITH_BUFFERS(ssize_t, getrandom, (void* data, size_t n, unsigned flags), (data, n, flags), data, n)
WITH_BUFFERS(int, getentropy, (void* data, size_t n), (data, n), data, n)
    // clang-format on

    WRAPPER(int, sigaction,
            (int signal, const struct sigaction* action, struct sigaction* previous)) {
  if (signal == SIGSEGV && runtime::exchange_fault_action(action, previous)) return 0;
  if (signal == SIGSEGV || action == nullptr) return HIDDEN(sigaction)(signal, action, previous);
  struct sigaction copy = *action;
  sigdelset(&copy.sa_mask, SIGSEGV);
  return HIDDEN(sigaction)(signal, &copy, previous);
}

#define SETS_HANDLER(name, flags)                                            \
  WRAPPER(sighandler_t, name, (int signal, sighandler_t handler)) {          \
    sighandler_t previous = nullptr;                                         \
    if (exchange_handler(signal, handler, flags, previous)) return previous; \
    return HIDDEN(name)(signal, handler);                                    \
  }
#define SETS_MASK(name)                                                        \
  WRAPPER(int, name, (int how, const sigset_t* signals, sigset_t* previous)) { \
    sigset_t copy;                                                             \
    return HIDDEN(name)(how, without_faults(how, signals, copy), previous);    \
  }

SETS_HANDLER(signal, SA_RESTART)
SETS_HANDLER(__sysv_signal, static_cast<int>(SA_RESETHAND | SA_NODEFER))
SETS_MASK(sigprocmask)
SETS_MASK(pthread_sigmask)

// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)

}  // namespace heddle::cuda
