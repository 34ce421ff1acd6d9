#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>

namespace heddle::runtime {

/// Every use of the runtime, the destruction of its objects included, needs the calling thread to
/// hold one Lock. Threads get it in the order in which they ask. Its end runs what was deferred.
class Lock {
 public:
  Lock();
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  /// Whether the calling thread is inside one. A signal handler may ask.
  static bool is_held();
};

/// Lets other threads in for a while, inside a Lock.
class Unlock {
 public:
  Unlock();
  ~Unlock();
  Unlock(const Unlock&) = delete;
  Unlock& operator=(const Unlock&) = delete;
};

/// Adds one to a count for as long as it lives, so that other threads can tell what this one does.
class Counted {
 public:
  explicit Counted(unsigned& count) : count_(++count) {}
  ~Counted() { --count_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;

 private:
  unsigned& count_;
};

/// Something to sleep on inside a Lock, while other threads come in.
class Condition {
 public:
  void wait_until(const std::function<bool()>& holds);
  /// Gives up after `limit`, and says whether it holds.
  bool wait_until(const std::function<bool()>& holds, std::chrono::microseconds limit);
  void notify() { changed_.notify_all(); }

 private:
  std::condition_variable_any changed_;
};

/// Puts off work of the runtime's own until its state is whole again. The work runs under the lock.
void defer(std::function<void()> work);
/// Runs the deferred work now, and says whether there was any.
bool run_deferred();
/// Sleeps until another thread has had its turn with the lock.
void wait_for_other_threads();

}  // namespace heddle::runtime
