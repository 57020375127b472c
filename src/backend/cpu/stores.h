/* How a large output is best written. */
#pragma once

#include "backend/cpu/cpu.h"
#include "backend/cpu/tuning.h"

#include <lanefold/kernel/vendor/compiler.h>

/* Whether so many bytes should bypass the cache, which spares the memory a read of each line. A
 * core of Intel's Skylake servers is held back by its own buffers instead, of which such a store
 * holds one for longer than a prefetch does. An older instruction set stands for an older CPU. */
LF_INLINE bool lf_bypasses_cache([[maybe_unused]] lf_isa isa, int64_t bytes) {
#ifdef __x86_64__
    if (isa == LF_ISA_avx512 && (__builtin_cpu_is("skylake-avx512") ||
                                 __builtin_cpu_is("cascadelake") || __builtin_cpu_is("cooperlake")))
        return false;
#endif
    return bytes >= LF_STREAM_BYTES;
}
