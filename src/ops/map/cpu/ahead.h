/* Prefetching from within a kernel's loop. A core has few requests under way, and stalls at the
 * next one: so memory and arithmetic overlap only if the requests are spread evenly among it. */
#pragma once

#include "backend/cpu/intrinsics.h"

/* Kernels take items in groups of this many, which are a cache line for each byte of an item. */
enum { LF_GROUP = LF_CACHE_LINE };

/* Memory that will be needed soon: `step` bytes of it for each group that a kernel takes now. */
typedef struct lf_ahead {
    uintptr_t next;
    int64_t step;
} lf_ahead;

/* For when there is none. An address that is not mapped would be slow to prefetch. */
LF_INLINE lf_ahead lf_nothing_ahead(const void *cached) { return (lf_ahead){(uintptr_t)cached}; }

/* Prefetches a group's step at so many places. That number is a constant, and so is `soon`, without
 * which the memory stops at the second-level cache. */
LF_INLINE void lf_prefetch_step(lf_ahead *self, uint32_t places, bool soon) {
    LF_UNROLL
    for (uint32_t i = 0; i < places; i++) {
        if (soon)
            __builtin_prefetch((const void *)self->next, 0, 3);
        else
            __builtin_prefetch((const void *)self->next, 0, 2);
        self->next += (uint64_t)self->step / places;
    }
}

/* Splits off some eighths, for a pass over `count` items that another one will follow. */
LF_INLINE lf_ahead lf_split_ahead(lf_ahead *self, int64_t count, int eighths) {
    lf_ahead part = {self->next, self->step * eighths >> 3};
    self->next += (uintptr_t)(count * part.step) / LF_GROUP;
    self->step -= part.step;
    return part;
}

/* What is left after `count` items. */
LF_INLINE lf_ahead lf_ahead_after(lf_ahead self, int64_t count) {
    return (lf_ahead){self.next + (uintptr_t)(count * self.step) / LF_GROUP, self.step};
}
