/* What the tests of users' operators share. */
#pragma once

#include "support/fixture.h"

#define REDUCE_CUSTOM(...)                                                                         \
    (&(lf_reduce_custom_options){sizeof(lf_reduce_custom_options), __VA_ARGS__})
#define SCAN_CUSTOM(...) (&(lf_scan_custom_options){sizeof(lf_scan_custom_options), __VA_ARGS__})

/* An operator is compiled for one instruction set, and the reference context has one thread. */
static inline bool tests_operators(const backend *target) {
    static const backend *threaded;
    if (!threaded && target->options.threads > 2)
        threaded = target;
    return target == threaded || target->options.threads == 0;
}

static inline lf_tensor *as_bytes(const void *items, int64_t count, size_t size) {
    return tensor_of(LF_U8, SHAPE(count * (int64_t)size), items);
}

static inline lf_tensor *blank_bytes(int64_t count, size_t size) {
    return blank(LF_U8, SHAPE(count * (int64_t)size));
}
