/* The GPU module of the bucket sort's kernels that move no keys. */
#include "ops/sort/gpu/buckets/cut.h"
#include "ops/sort/gpu/buckets/sample.h"
