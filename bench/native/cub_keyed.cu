// CUB's operations by key as peers. The input is the values, and `values` holds the keys.
#include "problem.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

namespace {

// The number of runs goes before CUB's own scratch, where the harness leaves that much to spare.
constexpr size_t count_bytes = 256;

template <class Key, class T> cudaError_t reduce(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceReduce::ReduceByKey(scratch ? (char *)scratch + count_bytes : nullptr, *bytes,
                                          (const Key *)p->values, (Key *)p->outputs[1],
                                          (const T *)p->input, (T *)p->outputs[0], (int *)scratch,
                                          cuda::std::plus<>{}, (int)p->items, p->stream);
}

template <class Key, class T> cudaError_t scan(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceScan::InclusiveScanByKey(
        scratch, *bytes, (const Key *)p->values, (const T *)p->input, (T *)p->outputs[0],
        cuda::std::plus<>{}, (int)p->items, cuda::std::equal_to<>{}, p->stream);
}

// Operation, and the types of the values and the keys.
const named_peer peers[] = {
    {"reduce sum f32 i32", reduce<int32_t, float>},
    {"reduce sum f64 i64", reduce<int64_t, double>},
    {"scan sum f32 i32", scan<int32_t, float>},
    {"scan sum f64 i64", scan<int64_t, double>},
};

} // namespace

extern "C" [[gnu::visibility("default")]] peer *bench_cub_find(const char *name) {
    return find_peer(peers, name);
}
