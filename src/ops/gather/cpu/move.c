/* The CPU's gather and plain scatter, which depend on the width of an element alone. */
#include "core/type.h"
#include "ops/gather/cpu/walk.h"

LF_INLINE void take(lf_walk how, char *list, char *table) {
    lf_copy_row(list, table, (size_t)how.bytes);
}

LF_INLINE void put(lf_walk how, char *list, char *table) {
    lf_copy_row(table, list, (size_t)how.bytes);
}

LF_INLINE bool move(const lf_index_job *job, const lf_sheet *sheet, lf_visit *visit) {
    switch (job->row_bytes) {
    case 1: return lf_walk_sheet(job, sheet, (lf_walk){1, .hastens = true}, visit);
    case 2: return lf_walk_sheet(job, sheet, (lf_walk){2, .hastens = true}, visit);
    case 4: return lf_walk_sheet(job, sheet, (lf_walk){4, .hastens = true}, visit);
    case 8: return lf_walk_sheet(job, sheet, (lf_walk){8, .hastens = true}, visit);
    case 16: return lf_walk_sheet(job, sheet, (lf_walk){16, .hastens = true}, visit);
    default: return lf_walk_rows(job, sheet, (lf_walk){}, visit);
    }
}

static void fill_rows(const lf_index_job *job, const lf_sheet *sheet) {
    const lf_index_plan *plan = job->plan;
    const int64_t *hops = sheet->inner.strides, *leaps = sheet->outer.strides;
    for (int64_t line = 0; line < sheet->outer.length; line++)
        for (int64_t i = 0; i < sheet->inner.length; i++) {
            int64_t index = lf_segments_read(
                sheet->indices + (line * leaps[LF_INDICES] + i * hops[LF_INDICES]), plan->wide);
            char *row = sheet->list + (line * leaps[LF_LIST] + i * hops[LF_LIST]);
            int64_t byte = index < 0 || index >= plan->length ? 0 : job->row_bytes;
            for (; byte + 8 <= job->row_bytes; byte += 8)
                memcpy(row + byte, &plan->fill, 8);
            for (; byte < job->row_bytes; byte += plan->item_size)
                lf_store_bits(row + byte, plan->item_size, plan->fill);
        }
}

bool lf_gather_sheet(const lf_index_job *job, const lf_sheet *sheet, char *) {
    bool sound = move(job, sheet, take);
    bool filled = job->row_bytes <= 16 && __builtin_popcountll((uint64_t)job->row_bytes) == 1;
    if (!sound && !filled)
        fill_rows(job, sheet);
    return sound;
}

bool lf_scatter_sheet(const lf_index_job *job, const lf_sheet *sheet, char *) {
    return move(job, sheet, put);
}
