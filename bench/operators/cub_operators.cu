// CUB's DeviceReduce and DeviceScan with the same operators.
#include "operators.h"

#include <cub/cub.cuh>

template <class T, T (*combine)(T, T)> struct functor {
    __device__ T operator()(T earlier, T later) const { return combine(earlier, later); }
};

template <class T, T (*combine)(T, T)>
static int run(void *scratch, size_t *bytes, const void *input, void *output, int count,
               bool scans) {
    functor<T, combine> op;
    const T *items = (const T *)input;
    return scans ? cub::DeviceScan::InclusiveScan(scratch, *bytes, items, (T *)output, op, count)
                 : cub::DeviceReduce::Reduce(scratch, *bytes, items, (T *)output, count, op, T{});
}

#define PEER(module, item, combine, side) run<item, combine>,
extern "C" peer *const cub_peers[] = {OPERATORS(PEER)};
