/* Cast's CPU kernels. */
#pragma once

#include "ops/cast/route.h"
#include "ops/map/map.h"

enum {
    LF_CAST_BATCH = 512,        /* items that are held at once */
    LF_CAST_TABLE_ITEMS = 2048, /* so many repay the making of tables */
    LF_CAST_COST = 4,           /* see lf_map_cpu */
};

/* Room for what a kernel that looks things up works out once. */
typedef struct lf_cast_tables {
    alignas(64) char bytes[576];
} lf_cast_tables;

/* If there is `prepare`, the tables that it fills are the job of `run`. */
typedef struct lf_cast_route {
    lf_map_run *run;
    void (*prepare)(lf_cast_job job, lf_cast_tables *tables);
} lf_cast_route;

lf_status lf_cast_cpu(lf_context *context, lf_map *map, lf_cast_job job);

/* A kernel for any cast. Its job is an lf_cast_job, and its second input has the random words. */
lf_map_run *lf_cast_kernel(lf_isa isa, lf_cast_job job);
