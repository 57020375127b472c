/* The GPU module of one variant of reduce, for nulls. */
#include "ops/reduce/gpu/nulls/axes.h"
#include "ops/reduce/gpu/nulls/segments.h"
