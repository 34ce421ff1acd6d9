/* Fences, block-wide votes and accesses with hints. Clang has __syncthreads built in. */
#pragma once
#define __DEVICE_FUNCTIONS_H__

#include "host_defines.h"

#ifdef __CUDA__
#include "device_atomic_functions.h"
#include "device_conversions.h"
#include "device_integer_functions.h"
#include "device_libc.h"
#include "device_simd_functions.h"

__HEDDLE_DEVICE void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
__HEDDLE_DEVICE void __threadfence_block() { __threadfence(); }
__HEDDLE_DEVICE void __threadfence_system() { __threadfence(); }

__HEDDLE_DEVICE int __syncthreads_count(int predicate) {
  __shared__ int count;
  __syncthreads();  // Until all have read the result of the call before.
  count = 0;
  __syncthreads();
  if (predicate) atomicAdd(&count, 1);
  __syncthreads();
  return count;
}
__HEDDLE_DEVICE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
__HEDDLE_DEVICE int __syncthreads_and(int predicate) { return !__syncthreads_or(!predicate); }

[[noreturn]] __HEDDLE_DEVICE void __trap() { __builtin_trap(); }
__HEDDLE_DEVICE long long clock64() { return __heddle_cycle(); }

__HEDDLE_DEVICE void __nanosleep(unsigned) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

template <class T>
__HEDDLE_DEVICE T __ldg(const T* address) {
  return *address;
}

/* The hints apply to scalars and to Clang's vectors, so a type such as float4 moves as those. */
template <class T, unsigned bytes = alignof(T) < 16 ? alignof(T) : 16>
struct __heddle_piece {
  typedef unsigned __attribute__((vector_size(bytes), may_alias)) type;
};
#define __HEDDLE_PIECE(bytes, Scalar)               \
  template <class T>                                \
  struct __heddle_piece<T, bytes> {                 \
    typedef Scalar __attribute__((may_alias)) type; \
  };
__HEDDLE_PIECE(1, unsigned char)
__HEDDLE_PIECE(2, unsigned short)
__HEDDLE_PIECE(4, unsigned)

/* Programs poll with these, so the compiler must keep each access. */
#define __HEDDLE_HINTED_LOAD(name, load)                                   \
  template <class T>                                                       \
  __HEDDLE_DEVICE T name(const T* address) {                               \
    typedef typename __heddle_piece<T>::type Piece;                        \
    __atomic_signal_fence(__ATOMIC_SEQ_CST);                               \
    T value;                                                               \
    for (unsigned index = 0; index < sizeof(T) / sizeof(Piece); ++index) { \
      const Piece* const piece = (const Piece*)address + index;            \
      ((Piece*)&value)[index] = load;                                      \
    }                                                                      \
    return value;                                                          \
  }
__HEDDLE_HINTED_LOAD(__ldca, *piece)
__HEDDLE_HINTED_LOAD(__ldcg, *(const volatile Piece*)piece)
__HEDDLE_HINTED_LOAD(__ldcv, *(const volatile Piece*)piece)
__HEDDLE_HINTED_LOAD(__ldcs, __builtin_nontemporal_load(piece))
__HEDDLE_HINTED_LOAD(__ldlu, __builtin_nontemporal_load(piece))

#define __HEDDLE_HINTED_STORE(name, store)                                 \
  template <class T>                                                       \
  __HEDDLE_DEVICE void name(T* address, decltype(T(*address)) value) {     \
    typedef typename __heddle_piece<T>::type Piece;                        \
    for (unsigned index = 0; index < sizeof(T) / sizeof(Piece); ++index) { \
      Piece* const piece = (Piece*)address + index;                        \
      const Piece bits = ((const Piece*)&value)[index];                    \
      store;                                                               \
    }                                                                      \
    __atomic_signal_fence(__ATOMIC_SEQ_CST);                               \
  }
__HEDDLE_HINTED_STORE(__stwb, *piece = bits)
__HEDDLE_HINTED_STORE(__stcg, *(volatile Piece*)piece = bits)
__HEDDLE_HINTED_STORE(__stwt, *(volatile Piece*)piece = bits)
__HEDDLE_HINTED_STORE(__stcs, __builtin_nontemporal_store(bits, piece))
#endif
