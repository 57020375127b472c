/* What the entry point of math hands to a GPU. */
#pragma once

#include "ops/map/gpu/arguments.h"
#include "ops/math/job.h"

typedef struct lf_math_plan {
    lf_map_arguments map;
    lf_math_job job;
} lf_math_plan;

lf_status lf_math_gpu(lf_context *context, const lf_map *map, lf_math_job job);
