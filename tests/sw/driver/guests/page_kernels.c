/* Kernels for the tests of virtual memory. */
#include "heddle/abi/abi.h"
#include "kernels.h"

#define CSR(number)                                              \
  __extension__({                                                \
    uint64_t value;                                              \
    __asm__ volatile("csrr %0, %1" : "=r"(value) : "i"(number)); \
    value;                                                       \
  })
enum { CYCLE = 0xC00 };

uint32_t variables[3000];

static uint32_t* words(const struct arguments* in) { return (void*)in->buffer; }

void number(const struct arguments* in) {
  const uint64_t id = CSR(HEDDLE_CSR_GLOBAL_ID);
  words(in)[id] = (uint32_t)id + in->value;
}

/* Each thread adds `value` to its own word. They lie `levels` words apart. */
void increase(const struct arguments* in) {
  words(in)[CSR(HEDDLE_CSR_GLOBAL_ID) * in->levels] += in->value;
}

void store_byte(const struct arguments* in) { *(volatile uint8_t*)in->buffer = 1; }

void load_word(const struct arguments* in) { variables[0] = *(volatile uint32_t*)in->buffer; }

/* Each thread does each kind of atomic `value` times, on a word that all share. */
void contend(const struct arguments* in) {
  const uint32_t id = (uint32_t)CSR(HEDDLE_CSR_GLOBAL_ID);
  for (uint32_t round = 0; round < in->value; ++round) {
    __atomic_fetch_add(&words(in)[0], 1, __ATOMIC_RELAXED);
    __atomic_fetch_xor(&words(in)[1], id * 2654435761u + round, __ATOMIC_RELAXED);
    __atomic_fetch_max(&words(in)[2], id + round, __ATOMIC_RELAXED);
  }
}

/* Links `value` pointers, `levels` bytes apart, into a ring and follows it. The first then gets the
 * cycles of one lap with warm caches. */
void chase(const struct arguments* in) {
  const uint64_t first = in->buffer;
  const uint32_t count = in->value;
  const uint64_t stride = in->levels;
  for (uint32_t step = 0; step < count; ++step) {
    *(uint64_t*)(first + step * stride) = first + (step + 1) % count * stride;
  }
  uint64_t at = first;
  uint64_t start = 0;
  uint64_t end = 0;
#pragma nounroll
  for (unsigned lap = 0; lap < 4; ++lap) {
    start = end;
    // NOLINTNEXTLINE(bugprone-infinite-loop): the load changes `at`
    do __asm__ volatile("ld %0, 0(%0)" : "+r"(at) : : "memory");
    while (at != first);
    end = CSR(CYCLE);
  }
  *(uint64_t*)first = end - start;
}
