/* Choosing a box's shape on the host, and writing it down for the kernel. See box.h. */
#pragma once

#include "backend/backend.h"
#include "ops/common/gpu/box.h"

/* An axis of the tensor. A job is one unit of every side. */
typedef struct lf_side {
    int64_t length;
    int64_t strides[LF_OPERANDS]; /* staged operands: bytes an item; the others: steps a unit */
    int32_t unit;                 /* a tile's extent: 1 on an axis that tiles do not run along */
    int32_t extent;               /* the box's */
    int32_t shared[2];
    uint16_t edge;
    bool cut;      /* tiles are numbered along it */
    bool doubling; /* its unit may grow, by powers of two, to `most` */
    int32_t most;
} lf_side;

typedef struct lf_design {
    lf_side sides[LF_BOX_SIDES];
    int32_t count;
    int32_t staged;   /* operands: the input, or the input and the output */
    bool in_place;    /* they have one stage between them */
    int32_t sizes[2]; /* of their items */
    bool widens;      /* the kernel doubles the size of the one stage before its jobs look at it */
    const char *data[2];
    int32_t favoured; /* a side whose stores would scatter unless the box is wide on it, or -1 */

    bool breaks_runs;  /* to pad rows that would crowd the banks */
    int32_t box_bytes; /* the usual size of the stages */
    int32_t most_jobs;

    bool aligned;         /* set by lf_design_grow: every run of the input starts a chunk */
    bool piecemeal;       /* set by it too: the stage has no gaps, so its copy must be exact */
    int32_t shared_bytes; /* set by lf_design_write, as are the rest */
    int32_t axes_used;
    int64_t blocks;
} lf_design;

/* The side with the shortest stride in an operand. */
int32_t lf_design_innermost(const lf_design *design, int operand);

/* Sets the extents, growing from one unit of each side. Returns whether a box of the usual size has
 * short runs; if so, the box is larger than that. */
bool lf_design_grow(lf_design *design, const lf_processor *processor);

/* Lays out the stages from the start of shared memory, and writes the walks. */
void lf_design_write(lf_design *design, lf_box *box);

/* Adds an axis to the end of a walk, which must be the latest. */
void lf_design_add_axis(lf_design *design, lf_box *box, lf_walk *walk, lf_walk_axis axis);

/* How many turns a warp takes to read items of `size` bytes at these shared offsets. */
int lf_bank_turns(const int32_t *offsets, int32_t size);
