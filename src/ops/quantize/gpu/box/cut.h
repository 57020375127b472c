/* The host's side of the kernels that work on boxes. See arguments.h. */
#pragma once

#include "ops/quantize/gpu/box/arguments.h"
#include "ops/quantize/gpu/job.h"

enum { LF_ALONG_AXIS = 0 };
enum { LF_BOX_ALIGNMENT = 32 }; /* items, which fill a sector of any operand */

typedef struct lf_box_axis {
    int64_t length, extent;
    int64_t strides[LF_BOX_OPERANDS];
    lf_spot step; /* its steps in the stages are left to the kernel's planner */
} lf_box_axis;

typedef struct lf_box_cut {
    const lf_quantize_plan *plan;
    int32_t count;
    lf_box_axis axes[LF_MAX_RANK + 1];
    int32_t orders[LF_BOX_OPERANDS][LF_MAX_RANK + 1]; /* the axes, innermost first */
    int64_t boxes;
} lf_box_cut;

typedef struct lf_box_wish {
    int64_t items;
    int64_t columns;               /* the least; it is a whole block, or else a part of one */
    int64_t runs[LF_BOX_OPERANDS]; /* lines of these lengths are as good as each other */
    int64_t grain;  /* 0, or what the extent of the innermost rows is a multiple of */
    bool one_block; /* a box has no more than that of a row */
} lf_box_wish;

/* The items of a box: `usual`, or fewer if the device would else be idle. */
int64_t lf_box_items(const lf_context *context, const lf_quantize_plan *plan, int64_t usual);

/* Returns false if the plan has too many axes, or too long steps. */
bool lf_cut_boxes(const lf_quantize_plan *plan, lf_box_wish wish, lf_box_cut *cut,
                  lf_box_grid *grid);

/* The items of the operand's lines, and the axis that ends them: -1 if the box has it all. */
int64_t lf_box_run(const lf_box_cut *cut, int operand, int32_t *end);

/* The last step of lf_cut_boxes, which may shorten the boxes along the rows. */
bool lf_number_boxes(lf_box_cut *cut, lf_box_grid *grid);

/* Adds a level outside those that the nest has, which starts as zeros. */
void lf_nest_add(lf_nest *nest, int64_t extent, lf_spot step);

/* From a span of columns to the next: a block, or a part of the box's only one. Its step in the
 * scales' stage counts blocks. */
lf_spot lf_span_step(const lf_box_cut *cut, const lf_box_grid *grid, int64_t columns);

/* Sizes the teams, once the lines' starts are known. A thread moves `group` items at once. */
void lf_choose_teams(lf_lines *lines, int64_t group);

typedef enum lf_box_kernel {
    LF_DEQUANTIZE_SPREAD,
    LF_DEQUANTIZE_TURN,
    LF_QUANTIZE_COLUMNS,
    LF_QUANTIZE_TURN,
} lf_box_kernel;

lf_status lf_box_launch(lf_context *context, lf_box_kernel kernel, const lf_box_cut *cut,
                        int64_t shared_bytes, const void *arguments, size_t bytes);
