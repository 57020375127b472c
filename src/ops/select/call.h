/* The steps by which an entry point checks its operands, and makes a plan of them. */
#pragma once

#include "ops/common/operands.h"
#include "ops/select/plan.h"

enum { LF_CALL_INPUTS = 5, LF_CALL_OUTPUTS = 5 };

/* An input, and the fields of the plan that will say where its line is. */
typedef struct lf_call_input {
    lf_view view;
    const uint8_t **data;
    int64_t *stride;
} lf_call_input;

typedef struct lf_call {
    lf_context *context;
    lf_compaction plan;
    lf_key_terms terms;
    lf_view line; /* has the shape whose items are counted, without the axes within one */
    lf_view count;
    bool joined; /* the parts share one output */
    int32_t input_count, output_count;
    lf_call_input inputs[LF_CALL_INPUTS];
    lf_view outputs[LF_CALL_OUTPUTS];
} lf_call;

/* The line is the first `rank` axes of the view. `count` is the option. */
lf_status lf_call_start(lf_call *self, lf_context *context, const lf_view *view, int32_t rank,
                        const lf_tensor *count);

lf_status lf_call_read(lf_call *self, const lf_view *view, lf_source_name as);

/* Takes what lf_flags_from gave. */
void lf_call_read_flags(lf_call *self, const lf_view *view, lf_flags *flags);

/* Checks an output by itself, and against the inputs and outputs so far. */
lf_status lf_call_write(lf_call *self, const lf_tensor *tensor, const char *name,
                        const lf_view **view);

/* This and the next two outputs may be null. `source` is the view that was read as `from`. */
lf_status lf_call_move(lf_call *self, const lf_view *source, lf_source_name from, uint32_t part,
                       const lf_tensor *tensor, const char *name);

/* A 1-D output of numbers. */
lf_status lf_call_numbers(lf_call *self, const lf_tensor *tensor, const char *name, int64_t highest,
                          lf_outlet *outlet);

lf_status lf_call_counts(lf_call *self, const lf_tensor *tensor, const char *name, int64_t parts);

/* runs.c: starts a call that finds runs. Its line is the view of the keys. */
lf_status lf_call_start_runs(lf_call *self, lf_context *context, const lf_tensor *keys,
                             const lf_tensor *count);

/* run.c */

/* Whether the items of the first `rank` axes are evenly spaced, and each is dense. */
bool lf_lies_in_line(const lf_view *view, int32_t rank, int64_t *stride);

/* Copies a view's bits to row-major memory, or back. */
lf_status lf_copy_dense(lf_context *context, const lf_view *view, void *dense, bool back);

/* Runs a plan whose inputs are lines. */
lf_status lf_compact(lf_context *context, const lf_compaction *plan, lf_key_terms terms);

lf_status lf_call_run(lf_call *self);
