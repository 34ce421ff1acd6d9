#include "sw/runtime/lock.hpp"

#include <pthread.h>

#include <atomic>
#include <deque>

namespace heddle::runtime {
namespace {

/// A plain mutex would go straight back to a thread that runs the card in a loop.
class TicketMutex {
 public:
  void lock() {
    const unsigned ticket = issued_++;
    for (unsigned now = serving_; now != ticket; now = serving_) serving_.wait(now);
    holder_ = pthread_self();
  }
  void unlock() {
    holder_ = pthread_t{};
    ++serving_;
    serving_.notify_all();
  }
  bool is_mine() const { return pthread_equal(holder_, pthread_self()) != 0; }

 private:
  std::atomic<pthread_t> holder_{};
  std::atomic<unsigned> issued_ = 0;
  std::atomic<unsigned> serving_ = 0;
};

struct Shared {
  TicketMutex mutex;
  std::condition_variable_any turn_ended;
  std::deque<std::function<void()>> deferred;
};

// Never destroyed: a program's static destructors may still call in. A child of fork() starts
// afresh, because a thread that it lacks may have held the lock.
Shared& shared() {
  static Shared* state = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&shared()) Shared; });
    return new Shared;
  }();
  return *state;
}

void release() {
  shared().turn_ended.notify_all();
  shared().mutex.unlock();
}

}  // namespace

Lock::Lock() { shared().mutex.lock(); }

Lock::~Lock() {
  run_deferred();
  release();
}

bool Lock::is_held() { return shared().mutex.is_mine(); }

Unlock::Unlock() { release(); }
Unlock::~Unlock() { shared().mutex.lock(); }

void Condition::wait_until(const std::function<bool()>& holds) {
  changed_.wait(shared().mutex, holds);
}

bool Condition::wait_until(const std::function<bool()>& holds, std::chrono::microseconds limit) {
  return changed_.wait_for(shared().mutex, limit, holds);
}

void defer(std::function<void()> work) { shared().deferred.push_back(std::move(work)); }

bool run_deferred() {
  auto& deferred = shared().deferred;
  const bool any = !deferred.empty();
  while (!deferred.empty()) {
    const auto work = std::move(deferred.front());
    deferred.pop_front();
    work();
  }
  return any;
}

void wait_for_other_threads() { shared().turn_ended.wait(shared().mutex); }

}  // namespace heddle::runtime
