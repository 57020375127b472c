/* What the tests of gather, scatter and batched copy share. */
#pragma once

#include "support/fixture.h"

#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
#define refuse_type(call, words) expect_error(call, LF_ERROR_TYPE, words)

#define INDICES(...) vector_of(LF_I64, NUMBERS(__VA_ARGS__))
#define MATRIX(type, rows, columns, ...)                                                           \
    view_of(vector_of(type, NUMBERS(__VA_ARGS__)), 0, SHAPE(rows, columns), nullptr)

static constexpr int64_t PAST_32_BITS = (1LL << 32) + 1;
