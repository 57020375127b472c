/* Launching this family's kernels. */
#pragma once

#include "backend/launch.h"
#include "ops/merge/gpu/arguments.h"

lf_module *lf_merge_module(uint32_t key_size);
