#include "ops/gather/gpu/fold/chunks.h"
#include "ops/gather/gpu/fold/upper.h"
