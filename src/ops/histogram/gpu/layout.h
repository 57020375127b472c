/* Lays out one launch of a histogram over threads, blocks and shared memory. */
#pragma once

#include "backend/backend.h"
#include "backend/launch.h"
#include "ops/histogram/gpu/arguments.h"
#include "ops/histogram/plan.h"

/* `job` has its binning and its channels, which may be made fewer. Gives the kernel's number. Where
 * that deals, the caller chooses the blocks. */
int lf_histogram_lay_out(const lf_processor *processor, const lf_histogram_plan *plan,
                         lf_histogram_arguments *job, lf_grid *grid);

/* Plans the walk of a group of at most `most` channels, and returns how many it has. */
uint32_t lf_histogram_plan_walk(const lf_histogram_plan *plan, int64_t channels, int64_t most,
                                lf_sample_walk *walk);
