/* Kernels in plain C, so that the driver's tests need no OpenCL compiler. */
#include "kernels.h"

#include "heddle/device/runtime.h"

#define CSR(number)                                     \
  __extension__({                                       \
    uint64_t value;                                     \
    __asm__("csrr %0, %1" : "=r"(value) : "i"(number)); \
    value;                                              \
  })

static volatile uint32_t* words(const struct arguments* in) { return (void*)in->buffer; }

static uint64_t cycle(void) {
  uint64_t value;
  __asm__ volatile("csrr %0, cycle" : "=r"(value));
  return value;
}

void nothing(void) {}

void number(const struct arguments* in) {
  const uint64_t id = CSR(HEDDLE_CSR_GLOBAL_ID);
  words(in)[id] = (uint32_t)id + in->value;
}

void where(const struct arguments* in) {
  const uint64_t row =
      CSR(HEDDLE_CSR_GROUP_ID + 2) * CSR(HEDDLE_CSR_GROUP_COUNT + 1) + CSR(HEDDLE_CSR_GROUP_ID + 1);
  words(in)[row * CSR(HEDDLE_CSR_GROUP_COUNT) + CSR(HEDDLE_CSR_GROUP_ID)] +=
      (uint32_t)CSR(HEDDLE_CSR_SM_ID) + 1;
}

void await_flag(const struct arguments* in) {
  while (!*words(in)) continue;
}

void count_down(const struct arguments* in) {
  for (volatile uint32_t left = in->value; left; --left) continue;
}

uint32_t zeroed;
uint32_t* volatile relocated = &zeroed;
void bump(void) { ++*relocated; }

/* Stays for `value` cycles. */
void linger(const struct arguments* in) {
  for (const uint64_t start = cycle(); cycle() - start < in->value;) continue;
}

/* Keeps its value on the stack while it lingers, and counts the threads that find it changed. */
void remember(const struct arguments* in) {
  volatile uint32_t kept[8];
  for (unsigned index = 0; index < 8; ++index) kept[index] = in->value;
  linger(in);
  for (unsigned index = 0; index < 8; ++index) {
    if (kept[index] != in->value) __atomic_fetch_add(words(in), 1, __ATOMIC_RELAXED);
  }
}

static void launch(void (*kernel)(const struct arguments*), struct arguments in, uint32_t order,
                   uint32_t stream) {
  struct heddle_launch_pool* pool = &((struct heddle_runtime*)CSR(HEDDLE_CSR_RUNTIME))->launches;
  const volatile struct heddle_launch_pool* now = pool;
  while (now->claims == now->capacity + now->freed) continue;
  __atomic_fetch_add(&pool->claims, 1, __ATOMIC_RELAXED);
  uint32_t index = __atomic_fetch_add(&pool->tickets, 1, __ATOMIC_RELAXED);
  if (index >= pool->capacity) index = ((uint32_t*)pool->spares)[index % pool->capacity];
  struct heddle_nested_launch* child = (void*)(pool->records + index * pool->record_bytes);
  child->entry = (uint64_t)kernel;
  for (unsigned axis = 0; axis < 3; ++axis) child->group_count[axis] = child->group_size[axis] = 1;
  child->argument_bytes = sizeof in;
  child->registers = 31;
  child->shared_bytes = 0;
  child->order = order;
  child->stream = stream;
  child->parent_slot = CSR(HEDDLE_CSR_SLOT);
  *(struct arguments*)(child + 1) = in;
  __atomic_fetch_add(&pool->written, 1, __ATOMIC_RELEASE);
  __asm__ volatile(".insn r %0, %1, %2, x0, x0, x0" ::"i"(HEDDLE_OPCODE_CUSTOM),
                   "i"(HEDDLE_GROUP_CONTROL), "i"(HEDDLE_SIGNAL)
                   : "memory");
}

/* Appends its value and depth to a log, and launches two children in one stream, 10 * value + 1 and
 * + 2. Child 121 is a tail launch. */
void tree(const struct arguments* in) {
  const uint32_t length = ++*words(in);
  words(in)[length] = in->value * 10 + CSR(HEDDLE_CSR_DEPTH);
  for (uint32_t branch = 1; branch <= 2 && in->levels; ++branch) {
    launch(tree, (struct arguments){in->buffer, in->value * 10 + branch, in->levels - 1},
           in->value == 12 && branch == 1 ? HEDDLE_ORDER_TAIL : HEDDLE_ORDER_STREAM, 0);
  }
}

static void count(const struct arguments* in) {
  __atomic_fetch_add(words(in), 1, __ATOMIC_RELAXED);
}

/* Launches `value` children in `levels` streams, and waits until they have all run. */
void brood(const struct arguments* in) {
  for (uint32_t child = 0; child < in->value; ++child) {
    launch(count, *in, HEDDLE_ORDER_STREAM, child % in->levels);
  }
  while (*words(in) != in->value) continue;
}

/* Launches two that linger, in the order that `levels` names. */
void twins(const struct arguments* in) {
  launch(linger, *in, in->levels, 0);
  launch(linger, *in, in->levels, 0);
}
