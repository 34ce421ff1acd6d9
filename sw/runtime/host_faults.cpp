#include "sw/runtime/host_faults.hpp"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "heddle/abi/abi.h"

// The C library's own name for it, which neither the CUDA library nor a sanitizer wraps.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __sigaction(int signal, const struct sigaction* action, struct sigaction* previous);

namespace heddle::runtime {
namespace {

std::atomic<FaultServer> fault_server;
struct sigaction program_action;

void end_as_usual(const siginfo_t& info) {
  const bool was_sent = info.si_code <= 0;
  if (was_sent && program_action.sa_handler == SIG_IGN) return;
  const struct sigaction usual{};
  __sigaction(SIGSEGV, &usual, nullptr);
  // Otherwise the access faults again, where a debugger or a core file shows it.
  if (was_sent) raise(SIGSEGV);
}

void pass_to_program(siginfo_t* info, ucontext_t* context) {
  const struct sigaction action = program_action;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return end_as_usual(*info);
  if ((action.sa_flags & SA_RESETHAND) != 0) program_action = {};
  sigset_t blocked = action.sa_mask;
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&context->uc_sigmask, signal) == 1) sigaddset(&blocked, signal);
  }
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, SIGSEGV);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, nullptr, NSIG / 8);
  if ((action.sa_flags & SA_SIGINFO) != 0) return action.sa_sigaction(SIGSEGV, info, context);
  action.sa_handler(SIGSEGV);
}

bool is_write([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  constexpr int write_bit = 2;
  return (context.uc_mcontext.gregs[REG_ERR] & write_bit) != 0;
#else
  return true;
#endif
}

void on_host_fault(int /*signal*/, siginfo_t* info, void* untyped) {
  auto* const context = static_cast<ucontext_t*>(untyped);
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  const int error = errno;
  const bool served = info->si_code == SEGV_ACCERR && HEDDLE_IS_MANAGED(address) &&
                      fault_server.load()(address, is_write(*context));
  errno = error;
  if (!served) pass_to_program(info, context);
}

void install_fault_handler() {
  struct sigaction own{};
  own.sa_sigaction = on_host_fault;
  // A handler for the overflow of a stack needs its other stack.
  own.sa_flags = SA_SIGINFO | SA_RESTART | (program_action.sa_flags & SA_ONSTACK);
  // Another signal's handler could touch managed memory in the middle of a migration.
  sigfillset(&own.sa_mask);
  __sigaction(SIGSEGV, &own, nullptr);
}

}  // namespace

void catch_host_faults(FaultServer server) {
  struct sigaction present{};
  __sigaction(SIGSEGV, nullptr, &present);
  if (present.sa_sigaction == on_host_fault) return;
  program_action = present;
  fault_server = server;
  install_fault_handler();
}

bool exchange_fault_action(const struct sigaction* action, struct sigaction* previous) {
  if (fault_server == nullptr) return false;
  const struct sigaction old = program_action;
  if (action != nullptr) {
    program_action = *action;
    install_fault_handler();
  }
  if (previous != nullptr) *previous = old;
  return true;
}

}  // namespace heddle::runtime
