/* Launching this family's kernels. */
#pragma once

#include "backend/launch.h"
#include "ops/sequence/gpu/arguments.h"

/* Launches a kernel of the module for items of `size` bytes. */
lf_status lf_sequence_launch(lf_context *context, int64_t size, int kernel, lf_grid grid,
                             const void *job, size_t bytes);
