/* The checks that all calls of users' functions share. */
#pragma once

#include "backend/module.h"

#include <lanefold/kernel/custom/job.h>

/* Begins a call that needs `step` of the module. */
lf_status lf_custom_check(lf_context *context, const lf_module *operation, lf_custom_step step,
                          int64_t count, size_t item_bytes);

/* A `whole` output has as many items as the input, and may be the input; any other has one. */
lf_status lf_custom_check_arrays(const lf_context *context, const lf_custom_code *code,
                                 const lf_custom_job *job, bool whole);

lf_status lf_custom_check_selected(const lf_context *context, const lf_custom_code *code,
                                   const lf_custom_job *job);
