// What a host's program may do with managed memory while that is on a card.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>
#include <vector>

#include "scenario.cuh"

SCENARIO(system_calls) {
  constexpr size_t count = 2 * block_ints, bytes = count * sizeof(int);
  int *from = managed(count), *to = managed(count);
  char *source = reinterpret_cast<char*>(from), *target = reinterpret_cast<char*>(to);
  const auto through = [&](const auto& transfer) {
    add_on_card(from, 1, 2, count - 1);
    add_on_card(to, 5, 2, count - 1);
    transfer();
    CHECK(read_on_card(to) == *from && std::memcmp(from, to, bytes) == 0);
  };
  const int file = open("bytes", O_RDWR | O_CREAT, 0600);
  through([&] {
    CHECK(write(file, from, bytes) == bytes && lseek(file, 0, SEEK_SET) == 0);
    CHECK(read(file, to, bytes) == bytes);
  });
  through([&] { CHECK(pwrite(file, from, bytes, 0) + pread(file, to, bytes, 0) == 2 * bytes); });
  through([&] {
    const iovec out[] = {{source, 8}, {source + 8, bytes - 8}}, in{to, bytes};
    CHECK(pwritev(file, out, 2, 0) + preadv(file, &in, 1, 0) == 2 * bytes);
  });
  through([&] {
    FILE* stream = std::fopen("bytes", "w+");
    CHECK(std::fwrite(from, sizeof(int), count, stream) == count);
    std::rewind(stream);
    CHECK(std::fread(to, sizeof(int), count, stream) == count && std::fclose(stream) == 0);
  });
  through([&] {
    CHECK(std::ofstream("bytes").write(source, bytes).good());
    CHECK(std::ifstream("bytes").read(target, bytes).good());
  });
  through([&] {
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    std::thread sender([&] { CHECK(send(ends[0], from, bytes, 0) == bytes); });
    CHECK(recv(ends[1], to, bytes, MSG_WAITALL) == bytes);
    sender.join();
  });
}

SCENARIO(a_kernel_beside_a_blocked_read) {
  int* words = managed(2);
  int ends[2];
  CHECK(pipe(ends) == 0);
  std::thread reader([&] { CHECK(read(ends[0], words, sizeof(int)) == sizeof(int)); });
  for (int round = 0; round < 20; ++round, usleep(1000)) add_on_card(words + 1, 1);
  const int sent = 7;
  CHECK(write(ends[1], &sent, sizeof sent) == sizeof sent);
  reader.join();
  CHECK(words[0] == 7 && words[1] == 20);
}

namespace {

sigjmp_buf way_back;
void* volatile fault_address;

void note_fault(int, siginfo_t* info, void*) {
  fault_address = info->si_addr;
  siglongjmp(way_back, 1);
}

void handle_faults() {
  static char stack[8192 + 4096];
  const stack_t alternative{stack, 0, sizeof stack};
  sigaltstack(&alternative, nullptr);
  struct sigaction action{};
  action.sa_sigaction = note_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  CHECK(sigaction(SIGSEGV, &action, nullptr) == 0);
}

bool faults(volatile int* word) {
  fault_address = nullptr;
  if (sigsetjmp(way_back, 1) == 0) *word += 1;
  return fault_address == word;
}

void expect_only_real_faults(int* word) {
  struct sigaction present{};
  CHECK(sigaction(SIGSEGV, nullptr, &present) == 0 && present.sa_sigaction == note_fault);
  add_on_card(word, 1);
  CHECK(!faults(word) && *word == 2);
  CHECK(faults(static_cast<int*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))));
  CHECK(mprotect(word, sizeof *word, PROT_READ) == 0 && faults(word));
  OK(cudaFree(word));
  CHECK(faults(word));
}

}  // namespace

SCENARIO(handler_before) {
  handle_faults();
  expect_only_real_faults(managed(1));
}

SCENARIO(handler_after) {
  int* word = managed(1);
  signal(SIGSEGV, [](int) { std::_Exit(3); });
  add_on_card(word, 0);
  CHECK(*word == 0);
  handle_faults();
  expect_only_real_faults(word);
}

SCENARIO(crash) {
  volatile int* word = managed(1);
  OK(cudaFree(const_cast<int*>(word)));
  *word = 1;
}

SCENARIO(threads) {
  int* words = managed(4);
  std::vector<std::thread> threads;
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([=] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      for (int round = 0; round < 20; ++round, ++words[index]) add_on_card(words + index, 1);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (int index = 0; index < 4; ++index) CHECK(words[index] == 40);
}

SCENARIO(callbacks_and_results) {
  int** pointer = managed<int*>(2);
  int* word = reinterpret_cast<int*>(pointer + 1);
  add_on_card(word, 1);
  OK(cudaMalloc(pointer, sizeof(int)));
  add_on_card(word, 1);
  OK(cudaLaunchHostFunc(nullptr, [](void* data) { *static_cast<int*>(data) *= 10; }, word));
  add_on_card(word, 1);
  OK(cudaMemcpy(*pointer, word, sizeof(int), cudaMemcpyDefault));
  CHECK(read_on_card(*pointer) == 21);
}

namespace {

__global__ void answer(volatile int* flags) {
  flags[0] = 1;
  while (flags[1] == 0) continue;
  flags[2] = 1;
}

__global__ void count_up(int* word, int times) {
  for (; times > 0; --times) atomicAdd_system(word, 1);
}

struct Link {
  Link* next;
  int value;
};

__global__ void double_list(Link* link) {
  for (; link != nullptr; link = link->next) link->value *= 2;
}

__global__ void store(char* byte) { *byte = 1; }

}  // namespace

SCENARIO(spinning) {
  volatile int* flags = managed(3);
  answer<<<1, 1>>>(flags);
  while (flags[0] == 0) continue;
  flags[1] = 1;
  while (flags[2] == 0) continue;

  // The card now runs between the program's calls, and the two race.
  int* word = managed(1);
  count_up<<<2, 32>>>(word, 50);
  int added = 0;
  for (; __atomic_add_fetch(word, 1, __ATOMIC_RELAXED) - added - 1 < 3200; ++added) usleep(20);
  OK(cudaDeviceSynchronize());
  CHECK(*word == 3200 + added + 1);
}

SCENARIO(many_small) {
  constexpr int count = 20'000;
  Link* head = nullptr;
  for (int index = 0; index < count; ++index) {
    Link* link = managed<Link>(1);
    *link = {head, index};
    head = link;
  }
  double_list<<<1, 1>>>(head);
  OK(cudaDeviceSynchronize());
  for (int index = count - 1; index >= 0; --index, head = head->next) {
    CHECK(head->value == 2 * index);
  }
}

/// Each allocation is two edges between protections, so these are more than the runtime keeps.
SCENARIO(many_edges) {
  std::vector<int*> all(9000);
  for (int*& words : all) *(words = managed(block_ints)) = 1;
  add_on_card(all[0], 1);
  for (int* words : all) CHECK(*words == (words == all[0] ? 2 : 1));
  std::ifstream maps("/proc/self/maps");
  int mappings = 0;
  for (std::string line; std::getline(maps, line);) ++mappings;
  CHECK(mappings < 17'000);
}

SCENARIO(reuse_gives_zeros) {
  int *kept = managed(1), *first = managed(4), *large = managed(chunk_ints);
  for (int* words : {kept, first, large}) add_on_card(words, 1);
  OK(cudaFree(first));
  OK(cudaFree(large));
  CHECK(managed(4) == first && managed(chunk_ints) == large);
  CHECK(*first == 0 && *large == 0 && *kept == 1);
}

SCENARIO(store_outside) {
  char* bytes = managed<char>(1001);
  CHECK(read_on_card(reinterpret_cast<int*>(bytes) - 1) == 0);
  store<<<1, 1>>>(bytes + 1000);
  OK(cudaDeviceSynchronize());
  store<<<1, 1>>>(bytes + 1001);
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  CHECK(bytes[1000] == 1 && bytes[1001] == 0);
}

SCENARIO(load_far_outside) {
  double_list<<<1, 1>>>(managed<Link>(1) + (1 << 24));
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

SCENARIO(child_process) {
  int* word = managed(1);
  add_on_card(word, 1);
  if (fork() == 0) std::_Exit((*word)++ == 1 ? 0 : 1);
  add_on_card(word, 10);
  int status = -1;
  CHECK(wait(&status) > 0 && status == 0 && *word == 11);
}

namespace {

struct Farewell {
  int* word = nullptr;
  ~Farewell() {
    if (word != nullptr) std::printf("%d\n", *word);
  }
} farewell;

}  // namespace

SCENARIO(static_destructor) { add_on_card(farewell.word = managed(1), 42); }
