/* What cast hands to a GPU. */
#pragma once

#include "ops/cast/coder.h"
#include "ops/map/gpu/arguments.h"

typedef struct lf_cast_plan {
    lf_map_arguments map;
    lf_cast_job job;
    bool by_pairs;
    lf_pair_coder pair_coder;
    lf_coder coder; /* for the narrow route on a GPU, if the output's type has one */
} lf_cast_plan;

enum { LF_CAST_RANDOM = LF_MAP_INPUT + 1 }; /* the operand, if the rounding is stochastic */

/* The quads that a thread of each GPU kernel takes in a round. */
enum { LF_TABLE_QUADS = 4, LF_NARROW_QUADS = 4, LF_WIDE_QUADS = 2 };

lf_status lf_cast_gpu(lf_context *context, const lf_map *map, lf_cast_job job);
