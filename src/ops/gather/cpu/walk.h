/* The loop over a sheet. Its constant arguments, `visit` among them, fold away. */
#pragma once

#include "ops/gather/cpu/bytes.h"
#include "ops/gather/cpu/job.h"

typedef struct lf_walk {
    int64_t bytes; /* of an element; if it is a constant, 16 at most */
    lf_type type;
    lf_operator op;
    uint64_t flip;
    /* Elements that stand in for the table's where an index is not taken: several, so that one's
     * update need not wait for the last. If null, such indices are not visited. */
    char *spare;
    bool hastens; /* is worth more loops: for each type of index, and for dense lines */
} lf_walk;

enum { LF_SPARE_ELEMENTS = 8 };

typedef void lf_visit(lf_walk how, char *list, char *table);

LF_INLINE uint64_t lf_index_in(uintptr_t indices, int64_t place, bool wide) {
    return (uint64_t)lf_segments_read((const char *)indices + place * (wide ? 8 : 4), wide);
}

/* Takes a dense line as far as its indices are good, and returns how far that is. */
LF_INLINE int64_t lf_walk_dense(lf_walk how, lf_visit *visit, bool wide, char *list, char *table,
                                uintptr_t indices, int64_t count, uint64_t length,
                                bool prefetches) {
    enum { GROUP = 4 };
    int64_t done = 0;
    for (int64_t end = count - GROUP - (prefetches ? LF_AHEAD_ITEMS : 0); done <= end;
         done += GROUP) {
        LF_UNROLL
        for (int64_t i = 0; i < GROUP; i++) {
            uint64_t index = lf_index_in(indices, done + i, wide);
            if (__builtin_expect(index >= length, false))
                return done + i;
            visit(how, list + (done + i) * how.bytes, table + index * (uint64_t)how.bytes);
        }
        if (!prefetches)
            continue;
        LF_UNROLL
        for (int64_t i = 0; i < GROUP; i++)
            lf_prefetch_row((uintptr_t)table +
                                lf_index_in(indices, done + i + LF_AHEAD_ITEMS, wide) *
                                    (uint64_t)how.bytes,
                            how.bytes);
    }
    return done;
}

LF_INLINE bool lf_walk_as(const lf_index_job *job, const lf_sheet *given, lf_walk how,
                          lf_visit *visit, bool wide) {
    const lf_sheet sheet = *given;
    const int64_t *hops = sheet.inner.strides, *leaps = sheet.outer.strides;
    const uint64_t step = (uint64_t)job->plan->step, low = (uint64_t)sheet.low,
                   span = (uint64_t)sheet.span;
    const int64_t ahead = job->ahead;
    const bool dense = how.hastens && job->dense;
    uint64_t highest = 0;
    for (int64_t line = 0; line < sheet.outer.length; line++) {
        /* These pass the ends of their tensors. */
        uintptr_t list = (uintptr_t)(sheet.list + line * leaps[LF_LIST]);
        uintptr_t table = (uintptr_t)(sheet.table + line * leaps[LF_TABLE]);
        uintptr_t indices = (uintptr_t)(sheet.indices + line * leaps[LF_INDICES]);
        int64_t left = sheet.inner.length;
        if (dense) {
            int64_t done = lf_walk_dense(how, visit, wide, (char *)list, (char *)table, indices,
                                         left, span, ahead > 0);
            if ((left -= done) == 0)
                continue;
            list += (uintptr_t)(done * hops[LF_LIST]);
            indices += (uintptr_t)(done * hops[LF_INDICES]);
        }
        for (; left > 0; left--) {
            if (ahead && left > ahead) {
                uint64_t later =
                    lf_index_in(indices + (uintptr_t)(ahead * hops[LF_INDICES]), 0, wide);
                lf_prefetch_row(
                    table + (__builtin_unpredictable(later - low < span) ? later : low) * step,
                    how.bytes);
            }
            uint64_t index = lf_index_in(indices, 0, wide);
            bool taken = index - low < span;
            char *element = (char *)(table + index * step);
            highest = LF_MAXIMUM(highest, index);
            if (how.spare)
                element = __builtin_unpredictable(taken)
                              ? element
                              : how.spare + (left & (LF_SPARE_ELEMENTS - 1)) * how.bytes;
            if (how.spare || taken)
                visit(how, (char *)list, element);
            list += (uintptr_t)hops[LF_LIST];
            table += (uintptr_t)hops[LF_TABLE];
            indices += (uintptr_t)hops[LF_INDICES];
        }
    }
    return highest < (uint64_t)job->plan->length;
}

/* For elements of a constant size. Returns false if it met a bad index. */
LF_INLINE bool lf_walk_sheet(const lf_index_job *job, const lf_sheet *sheet, lf_walk how,
                             lf_visit *visit) {
    uint64_t spare[2 * LF_SPARE_ELEMENTS];
    for (size_t i = 0; i < LF_LENGTH(spare); i++)
        spare[i] = job->plan->fill;
    how.spare = (char *)spare;
    if (!how.hastens)
        return lf_walk_as(job, sheet, how, visit, job->plan->wide);
    return job->plan->wide ? lf_walk_as(job, sheet, how, visit, true)
                           : lf_walk_as(job, sheet, how, visit, false);
}

/* The same for rows. */
LF_INLINE bool lf_walk_rows(const lf_index_job *job, const lf_sheet *sheet, lf_walk how,
                            lf_visit *visit) {
    how.bytes = job->row_bytes;
    return lf_walk_as(job, sheet, how, visit, job->plan->wide);
}
