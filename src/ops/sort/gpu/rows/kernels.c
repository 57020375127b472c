/* The GPU module that sorts rows and segments, for numbers of 32 or of 64 bits. */
#include "ops/common/gpu/partition_kernel.h"
#include "ops/sort/gpu/rows/lines.h"
#include "ops/sort/gpu/rows/merge.h"
#include "ops/sort/gpu/rows/segments.h"
