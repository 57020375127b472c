/* The GPU module that quantises along memory. */
#include "ops/quantize/gpu/along/held.h"
#include "ops/quantize/gpu/along/runs.h"
