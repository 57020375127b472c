/* Cast's CPU kernels. */
#pragma once

#include "backend/cpu/cpu.h"
#include "ops/cast/route.h"
#include "ops/map/cpu/run.h"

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

/* Whether binades.c can do a cast. */
LF_INLINE bool lf_fits_binades(lf_cast_job job) {
    return (job.from == LF_F32 || job.from == LF_BF16 || job.from == LF_F16) &&
           lf_type_is_float(job.to) && lf_code_bits(job.to) <= 8 && job.to != LF_E8M0;
}

/* A kernel for any cast. Its job is an lf_cast_job, and its second input has the random words. */
lf_map_run *lf_cast_kernel(lf_isa isa, lf_cast_job job);
