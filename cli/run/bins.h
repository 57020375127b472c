/* What the command adds to equal bins: a range from the data, and their edges. Both calls wait. */
#pragma once

#include "base/array.h"
#include "run/device.h"

#include <lanefold/histogram.h>

/* From the least to the greatest sample that is not NaN, or from 0 to 1 if there is none. The
 * samples are on the processor's device. */
lf_status find_range(const processor *on, const array *samples, lf_bin_range *range);

/* The type that equal bins' edges are rounded to. */
lf_type edge_type_for(lf_type samples);

/* `edges` is dense, of that type, and on that device too. */
lf_status write_edges(const processor *on, const lf_bin_range *range, const lf_tensor *edges);
