#include "ops/gather/gpu/fold/items.h"
#include "ops/gather/gpu/fold/rows.h"
#include "ops/gather/gpu/fold/tally.h"
#include "ops/gather/gpu/fold/upper.h"
