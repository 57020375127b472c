/* Cast's CPU kernels. */
#pragma once

#include "ops/cast/route.h"
#include "ops/map/map.h"

enum {
    LF_CAST_BATCH = 512, /* items that are held at once */
    LF_CAST_COST = 4,    /* see lf_map_cpu */
};

typedef struct lf_cast_route {
    lf_map_run *run;
} lf_cast_route;

/* Its job is an lf_cast_job, and its second input has the random words. */
lf_map_run *lf_cast_kernel(lf_isa isa, lf_cast_job job);
