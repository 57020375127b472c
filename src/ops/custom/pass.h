/* One pass of a user's function over all tiles, on the CPU's threads or as one launch. */
#pragma once

#include "backend/launch.h"

#include <lanefold/kernel/custom/job.h>

typedef struct lf_custom_pass {
    lf_custom_job job;
    unsigned char first[LF_CUSTOM_MOST_BYTES];
} lf_custom_pass;

typedef struct lf_custom_runner {
    lf_context *context;
    const lf_custom_code *code;
    lf_custom_step step;
    lf_user_kernel kernel; /* unless on the CPU */
} lf_custom_runner;

lf_status lf_custom_prepare(lf_context *context, lf_module *module, lf_custom_step step,
                            lf_custom_runner *runner);

uint32_t lf_custom_tiles(const lf_custom_code *code, int64_t count);

/* Gives a job of several tiles a zeroed board in scratch, for totals of `total_bytes`. */
lf_status lf_custom_clear_board(lf_context *context, size_t total_bytes, lf_custom_job *job);

lf_status lf_custom_run(const lf_custom_runner *runner, const lf_custom_pass *pass);
