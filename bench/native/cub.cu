// CUB's reductions and scans as peers.
#include "problem.h"

#include <cub/cub.cuh>
#include <cuda_bf16.h>

#if __has_include(<cub/device/device_segmented_scan.cuh>) && CUB_VERSION >= 300200
#include <cub/device/device_segmented_scan.cuh>
#define HAS_SEGMENTED_SCAN
#endif

namespace {

using bf16 = __nv_bfloat16;

template <class In, class Out> cudaError_t sum(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceReduce::Sum(scratch, *bytes, (const In *)p->input, (Out *)p->outputs[0],
                                  (int)p->items, p->stream);
}

// Lanefold accumulates narrow floats in f32, so its peer does too.
cudaError_t sum_bf16(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceReduce::Reduce(scratch, *bytes, (const bf16 *)p->input, (bf16 *)p->outputs[0],
                                     (int)p->items, cuda::std::plus<float>{}, 0.0F, p->stream);
}

template <class T> cudaError_t largest(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceReduce::Max(scratch, *bytes, (const T *)p->input, (T *)p->outputs[0],
                                  (int)p->items, p->stream);
}

template <class T> cudaError_t locate_largest(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceReduce::ArgMax(scratch, *bytes, (const T *)p->input, (T *)p->outputs[0],
                                     (int64_t *)p->outputs[1], p->items, p->stream);
}

template <class T> cudaError_t sum_rows(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSegmentedReduce::Reduce(
        scratch, *bytes, (const T *)p->input, (T *)p->outputs[0], p->segments,
        (int)(p->items / p->segments), cuda::std::plus<float>{}, 0.0F, p->stream);
}

template <class T> cudaError_t sum_segments(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSegmentedReduce::Sum(scratch, *bytes, (const T *)p->input, (T *)p->outputs[0],
                                           p->segments, p->offsets, p->offsets + 1, p->stream);
}

template <class T> cudaError_t scan(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceScan::InclusiveSum(scratch, *bytes, (const T *)p->input, (T *)p->outputs[0],
                                         (int)p->items, p->stream);
}

cudaError_t scan_bf16(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceScan::InclusiveScanInit(scratch, *bytes, (const bf16 *)p->input,
                                              (bf16 *)p->outputs[0], cuda::std::plus<float>{}, 0.0F,
                                              (int)p->items, p->stream);
}

#ifdef HAS_SEGMENTED_SCAN
template <class T> cudaError_t scan_segments(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSegmentedScan::InclusiveSegmentedSum(scratch, *bytes, (const T *)p->input,
                                                           (T *)p->outputs[0], p->offsets,
                                                           p->offsets + 1, p->segments, p->stream);
}
#endif

// Family, operator, input type, first output type, and arrangement.
const named_peer peers[] = {
    {"reduce sum u32 u32 whole", sum<uint32_t, uint32_t>},
    {"reduce sum u8 u64 whole", sum<uint8_t, uint64_t>},
    {"reduce sum f32 f32 whole", sum<float, float>},
    {"reduce sum f64 f64 whole", sum<double, double>},
    {"reduce sum bf16 bf16 whole", sum_bf16},
    {"reduce max f32 f32 whole", largest<float>},
    {"reduce max+argmax f32 f32 whole", locate_largest<float>},
    {"reduce sum f32 f32 rows", sum_rows<float>},
    {"reduce sum bf16 bf16 rows", sum_rows<bf16>},
    {"reduce sum u32 u32 segments", sum_segments<uint32_t>},
    {"reduce sum f32 f32 segments", sum_segments<float>},
    {"scan sum u32 u32 whole", scan<uint32_t>},
    {"scan sum u8 u8 whole", scan<uint8_t>},
    {"scan sum f32 f32 whole", scan<float>},
    {"scan sum f64 f64 whole", scan<double>},
    {"scan sum bf16 bf16 whole", scan_bf16},
#ifdef HAS_SEGMENTED_SCAN
    {"scan sum u32 u32 segments", scan_segments<uint32_t>},
    {"scan sum f32 f32 segments", scan_segments<float>},
#endif
};

} // namespace

extern "C" [[gnu::visibility("default")]] peer *bench_cub_find(const char *name) {
    return find_peer(peers, name);
}

extern "C" [[gnu::visibility("default")]] int bench_cub_version() { return CUB_VERSION; }
