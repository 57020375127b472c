/* The GPU module of plain sums by key, for one lane. */
#include "ops/keyed/gpu/sums/reduce.h"
#include "ops/keyed/gpu/sums/scan.h"
