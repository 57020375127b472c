// CUB's top-k as a peer: the largest keys of one line, with their indices, in no order. `segments`
// is k.
#include "problem.h"

#include <cub/device/device_topk.cuh>
#include <cuda/__execution/determinism.h>
#include <cuda/__execution/output_ordering.h>
#include <cuda/__execution/require.h>
#include <cuda/iterator>
#include <cuda/stream>
#include <cuda_bf16.h>

namespace {

template <class T> cudaError_t largest(void *scratch, size_t *bytes, const problem *p) {
    namespace execution = cuda::execution;
    auto any_order = execution::require(execution::determinism::not_guaranteed,
                                        execution::output_ordering::unsorted);
    return cub::DeviceTopK::MaxPairs(
        scratch, *bytes, (const T *)p->input, (T *)p->outputs[0],
        cuda::counting_iterator<int64_t>(0), (int64_t *)p->outputs[1], (int)p->items,
        (int)p->segments, cuda::std::execution::env{cuda::stream_ref{p->stream}, any_order});
}

const named_peer peers[] = {
    {"f32", largest<float>},
    {"bf16", largest<__nv_bfloat16>},
    {"i64", largest<int64_t>},
};

} // namespace

extern "C" [[gnu::visibility("default")]] peer *bench_cub_find(const char *name) {
    return find_peer(peers, name);
}
