/* A gather or scatter on the CPU. Its loop nest is cut into *sheets* of two axes, one of which is
 * `along`, and each sheet is a task. A scatter's sheets have that axis whole, so that the values
 * for an item meet in their order. Where they are too few, threads also divide the table's axis. */
#pragma once

#include "ops/common/cpu/team.h"
#include "ops/gather/cpu/tuning.h"
#include "ops/gather/plan.h"

typedef struct lf_sheet {
    char *list, *table;
    const char *indices;
    lf_axis outer, inner;
    int64_t low, span; /* a scatter takes these indices alone */
} lf_sheet;

typedef struct lf_index_job lf_index_job;

/* Returns false if it met a bad index. */
typedef bool lf_sheet_kernel(const lf_index_job *job, const lf_sheet *sheet, char *memory);

struct lf_index_job {
    const lf_index_plan *plan;
    lf_index_rule rule;
    int64_t row_bytes; /* a sheet's elements are dense rows, or else items */
    int64_t ahead;     /* elements to prefetch ahead by, or 0 */
    lf_axis outer, inner;
    bool along_inner;
    bool dense; /* that axis is, in every operand; and no thread takes a part of the table alone */
    int64_t outer_block, inner_block, parts;
    lf_axes others;
    lf_sheet_kernel *kernel;
    bool *sound;
};

/* Chooses the sheets' two axes. */
void lf_sheets_orient(const lf_index_plan *plan, bool rows, lf_index_job *job);

/* Cuts sheets of at most `most_width` elements across, for a team of `threads`. Returns how many.
 */
int64_t lf_sheets_cut(lf_index_job *job, int64_t most_width, int32_t threads);

/* Takes an lf_index_job. */
lf_team_work lf_sheets_work;

lf_sheet_kernel lf_gather_sheet, lf_scatter_sheet;

/* A run of equal indices, and some items of its slice. Keys and steps are as in sorting.h. */
typedef struct lf_run {
    const char *values, *steps;
    char *results;
    int64_t count, visible; /* so many steps may be read */
    lf_axis across;
    bool wide;
} lf_run;

/* What a long run has come to: the unfinished total of each level of its fold. */
enum { LF_FOLD_HEIGHT = 7 };
typedef struct lf_fold_stack {
    uint64_t entry;
    int64_t chunks;
    uint64_t totals[LF_FOLD_HEIGHT]; /* room for as many lanes */
} lf_fold_stack;

/* Where the arrays of kernels/tally.h lie in a thread's memory, after the totals. */
typedef struct lf_tally_layout {
    int64_t counts, stack_numbers, stacks, bytes;
} lf_tally_layout;
lf_tally_layout lf_tally_lay_out(const lf_index_plan *plan, int64_t width);

typedef struct lf_scatter_kernels {
    lf_sheet_kernel *in_place;
    /* Floats alone have these. A fold's memory is LF_FOLD_HEIGHT + 1 lanes an item. */
    lf_sheet_kernel *tally;
    void (*fold)(const lf_index_job *job, const lf_run *run, char *memory);
} lf_scatter_kernels;

lf_status lf_scatter_by_runs(lf_context *context, const lf_index_job *job, lf_team team,
                             const lf_scatter_kernels *kernels);
