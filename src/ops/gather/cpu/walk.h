/* The loop over a sheet. Its constant arguments, `visit` among them, fold away. */
#pragma once

#include "ops/gather/cpu/bytes.h"
#include "ops/gather/cpu/job.h"

typedef struct lf_walk {
    int64_t bytes; /* of an element; if it is a constant, 16 at most */
    lf_type type;
    lf_operator op;
    uint64_t flip;
    /* Stands in for the table where an index is not taken. If null, those are not visited. */
    char *spare;
} lf_walk;

typedef void lf_visit(lf_walk how, char *list, char *table);

LF_INLINE bool lf_walk_as(const lf_index_job *job, const lf_sheet *given, lf_walk how,
                          lf_visit *visit, bool wide) {
    const lf_sheet sheet = *given;
    const int64_t *hops = sheet.inner.strides, *leaps = sheet.outer.strides;
    const int64_t step = job->plan->step, ahead = job->ahead;
    uint64_t highest = 0;
    for (int64_t line = 0; line < sheet.outer.length; line++) {
        /* These pass the ends of their tensors. */
        uintptr_t list = (uintptr_t)(sheet.list + line * leaps[LF_LIST]);
        uintptr_t table = (uintptr_t)(sheet.table + line * leaps[LF_TABLE]);
        uintptr_t indices = (uintptr_t)(sheet.indices + line * leaps[LF_INDICES]);
        for (int64_t left = sheet.inner.length; left > 0; left--) {
            if (ahead && left > ahead) {
                uint64_t later = (uint64_t)lf_segments_read(
                    (const char *)indices + ahead * hops[LF_INDICES], wide);
                bool taken = later - (uint64_t)sheet.low < (uint64_t)sheet.span;
                lf_prefetch_row(__builtin_unpredictable(taken) ? table + later * (uint64_t)step
                                                               : table,
                                how.bytes);
            }
            uint64_t index = (uint64_t)lf_segments_read((const char *)indices, wide);
            bool taken = index - (uint64_t)sheet.low < (uint64_t)sheet.span;
            char *element = (char *)(table + index * (uint64_t)step);
            highest = LF_MAXIMUM(highest, index);
            if (how.spare)
                visit(how, (char *)list, __builtin_unpredictable(taken) ? element : how.spare);
            else if (taken)
                visit(how, (char *)list, element);
            list += (uintptr_t)hops[LF_LIST];
            table += (uintptr_t)hops[LF_TABLE];
            indices += (uintptr_t)hops[LF_INDICES];
        }
    }
    return highest < (uint64_t)job->plan->length;
}

/* Returns false if it met a bad index. */
LF_INLINE bool lf_walk_sheet(const lf_index_job *job, const lf_sheet *sheet, lf_walk how,
                             lf_visit *visit) {
    return job->plan->wide ? lf_walk_as(job, sheet, how, visit, true)
                           : lf_walk_as(job, sheet, how, visit, false);
}
