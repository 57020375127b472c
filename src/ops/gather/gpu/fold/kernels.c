#include "ops/gather/gpu/fold/chunks.h"
#include "ops/gather/gpu/fold/tally.h"
#include "ops/gather/gpu/fold/upper.h"
