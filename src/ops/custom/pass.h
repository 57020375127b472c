/* One pass of a user's operator over all tiles, on the CPU's threads or as one launch. */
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
    void (*run_tile)(const lf_custom_job *job, uint32_t tile);
    lf_user_kernel kernel; /* unless on the CPU */
} lf_custom_runner;

lf_status lf_custom_prepare(lf_context *context, lf_module *module, bool scans,
                            lf_custom_runner *runner);

lf_status lf_custom_run(const lf_custom_runner *runner, const lf_custom_pass *pass);
