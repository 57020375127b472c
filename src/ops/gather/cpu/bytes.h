/* Copying and prefetching short rows. */
#pragma once

#include "backend/cpu/intrinsics.h"
#include "core/arithmetic.h"

#include <string.h>

/* The first and the last `half` bytes, which may overlap. */
LF_INLINE void lf_copy_ends(char *to, const char *from, size_t bytes, size_t half) {
    memcpy(to, from, half);
    memcpy(to + bytes - half, from + bytes - half, half);
}

/* Of one byte or more. Small ones are not worth a call. */
LF_INLINE void lf_copy_row(char *to, const char *from, size_t bytes) {
    if (__builtin_constant_p(bytes) || bytes > 64)
        memcpy(to, from, bytes);
    else if (bytes > 32)
        lf_copy_ends(to, from, bytes, 32);
    else if (bytes >= 16)
        lf_copy_ends(to, from, bytes, 16);
    else if (bytes >= 8)
        lf_copy_ends(to, from, bytes, 8);
    else if (bytes >= 4)
        lf_copy_ends(to, from, bytes, 4);
    else
        to[0] = from[0], to[bytes / 2] = from[bytes / 2], to[bytes - 1] = from[bytes - 1];
}

/* Takes any address. The processor follows a long row by itself. */
LF_INLINE void lf_prefetch_row(uintptr_t row, int64_t bytes) {
    __builtin_prefetch((const void *)row);
    if (__builtin_constant_p(bytes))
        return;
    uintptr_t last = row + (uintptr_t)LF_MINIMUM(bytes, 8 * LF_CACHE_LINE) - 1;
    for (row |= LF_CACHE_LINE - 1; row < last; row += LF_CACHE_LINE)
        __builtin_prefetch((const void *)(row + 1));
}
