/* Cast on the CPU. */
#pragma once

#include "ops/cast/route.h"
#include "ops/map/map.h"

lf_status lf_cast_cpu(lf_context *context, lf_map *map, lf_cast_job job);
