/* The CPU's scatters with an operator, compiled for each lane type. */
#include "ops/gather/cpu/kernels/in_place.h"
#if LANE_IS_FLOAT
#include "ops/gather/cpu/kernels/fold.h"
#include "ops/gather/cpu/kernels/tally.h"
#endif

extern const lf_scatter_kernels LF_KERNEL_NAME(lf_scatter);
const lf_scatter_kernels LF_KERNEL_NAME(lf_scatter) = {
    .in_place = in_place,
#if LANE_IS_FLOAT
    .tally = tally,
    .fold = fold,
#endif
};
