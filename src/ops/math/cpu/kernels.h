/* What math compiles for each type and instruction set. */
#pragma once

#include "backend/cpu/cpu.h"
#include "ops/map/cpu/run.h"
#include "ops/math/job.h"

typedef struct lf_math_kernels {
    lf_map_run *run; /* its job is an lf_math_job */
} lf_math_kernels;
