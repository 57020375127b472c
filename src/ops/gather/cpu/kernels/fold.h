/* Folds a run's values, for some items of its slice side by side. */
#pragma once

#include "ops/gather/cpu/kernels/in_place.h"
#include "ops/gather/cpu/kernels/levels.h"

LF_INLINE void absorb(lf_type type, lf_operator op, const char *restrict items, int64_t stride,
                      lane *restrict totals, int64_t width) {
    if (op == LF_PROD)
        for (int64_t i = 0; i < width; i++)
            totals[i] *= load_term(type, 0, items + i * stride);
    else
        for (int64_t i = 0; i < width; i++)
            totals[i] += load_term(type, 0, items + i * stride);
}

LF_INLINE void fold_as(const lf_index_job *job, const lf_run *run, lf_type type, bool dense,
                       lane *restrict totals) {
    const lf_index_plan *plan = job->plan;
    lf_operator op = job->rule.op;
    int64_t width = run->across.length, size = lf_item_size(type), step_size = run->wide ? 8 : 4;
    int64_t from = dense ? size : run->across.strides[LF_LIST];
    int64_t to = dense ? size : run->across.strides[LF_TABLE];
    int64_t stride = plan->along.strides[LF_LIST];
    int64_t ahead = width * size > LF_AHEAD_ROW_BYTES / 8 ? 2 : 8;
    char *restrict results = run->results;
    for (int64_t i = 0; i < width; i++)
        totals[i] = plan->replace ? term_identity(op) : load_term(type, 0, results + i * to);
    for (int64_t done = 0; done < run->count; done++) {
        const char *step = run->steps + done * step_size;
        if (done + ahead < run->visible)
            lf_prefetch_row(
                (uintptr_t)(run->values +
                            lf_segments_read(step + ahead * step_size, run->wide) * stride),
                dense ? width * size : 1);
        if (done % LF_FOLD_TERMS == 0 && done > 0)
            push_chunk(op, totals + width, done / LF_FOLD_TERMS - 1, totals, width);
        absorb(type, op, run->values + lf_segments_read(step, run->wide) * stride, from, totals,
               width);
    }
    if (run->count > LF_FOLD_TERMS)
        finish_levels(op, totals + width, (run->count - 1) / LF_FOLD_TERMS, totals, width);
    if (plan->op == LF_MEAN) {
        lane terms = (lane)(run->count + !plan->replace);
        for (int64_t i = 0; i < width; i++)
            totals[i] /= terms;
    }
    for (int64_t i = 0; i < width; i++)
        store_term(type, 0, results + i * to, totals[i]);
}

LF_INLINE void fold_of(const lf_index_job *job, const lf_run *run, lf_type type, lane *totals) {
    const int64_t *strides = run->across.strides;
    if (strides[LF_LIST] == lf_item_size(type) && strides[LF_TABLE] == lf_item_size(type))
        fold_as(job, run, type, true, totals);
    else
        fold_as(job, run, type, false, totals);
}

static void fold(const lf_index_job *job, const lf_run *run, char *memory) {
    WITH_TERM_TYPE(job->rule.type, fold_of(job, run, type, (lane *)memory));
}
