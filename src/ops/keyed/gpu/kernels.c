/* The GPU module that prepares every operation by key. */
#include "ops/keyed/gpu/runs.h"

#include "ops/keyed/gpu/fill.h"
