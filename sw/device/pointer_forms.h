/* A built-in that gives a second result through a pointer is defined for a scalar and a private
 * pointer, and OTHER_FORMS makes the rest. `PARAMETERS(type)` declares the inputs, and
 * `ARGUMENTS(.part)` passes a part of each. */
#pragma once

#include "sw/device/builtin.h"

#define TO_SPACE(space, name, real, second, PARAMETERS, ARGUMENTS) \
  BUILTIN real name(PARAMETERS(real), space second* out) {         \
    second value;                                                  \
    const real result = name(ARGUMENTS(), &value);                 \
    *out = value;                                                  \
    return result;                                                 \
  }
#define TO_SPACES(...) TO_SPACE(global, __VA_ARGS__) TO_SPACE(local, __VA_ARGS__)

#define SPLIT_WITH_POINTER(n, part, rest, name, real, second, PARAMETERS, ARGUMENTS) \
  BUILTIN real##n name(PARAMETERS(real##n), second##n* out) {                        \
    __typeof__(out->part) first;                                                     \
    __typeof__(out->rest) last;                                                      \
    const real##n result =                                                           \
        (real##n)(name(ARGUMENTS(.part), &first), name(ARGUMENTS(.rest), &last));    \
    *out = (second##n)(first, last);                                                 \
    return result;                                                                   \
  }                                                                                  \
  TO_SPACES(name, real##n, second##n, PARAMETERS, ARGUMENTS)

#define OTHER_FORMS(...) TO_SPACES(__VA_ARGS__) FOR_EACH_WIDTH(SPLIT_WITH_POINTER, __VA_ARGS__)

#define TAKES_X(type) type x
#define PASSES_X(part) x part
#define TAKES_X_Y(type) type x, type y
#define PASSES_X_Y(part) x part, y part
