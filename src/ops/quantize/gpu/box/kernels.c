/* The GPU module of the kernels that work on boxes. */
#include "ops/quantize/gpu/box/columns.h"
#include "ops/quantize/gpu/box/spread.h"
#include "ops/quantize/gpu/box/turn.h"
#include "ops/quantize/gpu/box/turn_back.h"
