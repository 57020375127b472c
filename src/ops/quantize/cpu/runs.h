/* Copies between an operand and a stage, for items of whole bytes. */
#pragma once

#include "ops/quantize/cpu/job.h"

/* Runs of an operand, and where they lie in a stage. All counts items. */
typedef struct lf_item_runs {
    int64_t offset, count, spacing, length, step;
    int64_t staged_spacing, staged_step;
    const int64_t *places; /* of the runs, from the offset, if they have no even spacing */
} lf_item_runs;

/* The stage has the rectangle's runs along `side` one after another. Those that follow each other
 * in the operand too become one. */
lf_item_runs lf_runs_along(const lf_quantize_task *task, const lf_rectangle *rectangle, int operand,
                           int side);

/* The same items, in runs across those. The runs must be evenly spaced. */
LF_INLINE lf_item_runs lf_runs_across(lf_item_runs self) {
    return (lf_item_runs){self.offset,  self.length,      self.step,          self.count,
                          self.spacing, self.staged_step, self.staged_spacing};
}

LF_INLINE int64_t lf_run_offset(const lf_item_runs *self, int64_t run) {
    return self->offset + (self->places ? self->places[run] : run * self->spacing);
}

/* Whether the operand has the items just as the stage does. */
LF_INLINE bool lf_is_one_run(const lf_item_runs *self) {
    return self->count == 1 && self->step == 1 && self->staged_step == 1 && !self->places;
}

/* Whether a run that is written at such an address should bypass the cache. */
LF_INLINE bool lf_is_streamed(const lf_quantize_task *task, uintptr_t alignment, int64_t bytes) {
    bool whole_lines = (alignment | (uintptr_t)bytes) % LF_CACHE_LINE == 0;
    return task->streams && bytes >= (whole_lines ? LF_CACHE_LINE : LF_LEAST_STREAM_BYTES);
}

/* Prefetches what lies `ahead` bytes from the items. */
void lf_move_in(const lf_quantize_task *task, char *stage, const char *data, int64_t size,
                lf_item_runs from, int64_t ahead);

/* Without a writer, nothing is streamed. */
void lf_move_out(const lf_quantize_task *task, char *data, const char *stage, int64_t size,
                 lf_item_runs to, lf_writer *writer);
