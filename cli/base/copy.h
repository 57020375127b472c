/* Large copies in host memory, on as many threads as the library uses. */
#pragma once

#include "base/array.h"

/* Reverses the bytes within each item of `swap_size`, which is 2, 4 or 8, or else 1 for a plain
 * copy. Neither side needs to be aligned, and they must not overlap. */
void copy_on_threads(void *to, const void *from, size_t bytes, size_t swap_size);

/* lf_cast, on so many threads, or with 0 on all. */
void cast_on_host(const array *to, const array *from, int32_t threads);
