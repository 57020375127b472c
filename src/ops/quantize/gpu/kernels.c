/* The GPU module of quantisation. */
#include "ops/quantize/gpu/dequantize.h"
#include "ops/quantize/gpu/peaks.h"
#include "ops/quantize/gpu/pieces.h"
