// CUB's sorts as peers. Values are unsigned integers as wide as the keys.
#include "problem.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include <type_traits>

namespace {

template <class T> using value = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <class T> cudaError_t keys(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceRadixSort::SortKeys(scratch, *bytes, (const T *)p->input, (T *)p->outputs[0],
                                          (int)p->items, 0, 8 * sizeof(T), p->stream);
}

template <class T> cudaError_t pairs(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceRadixSort::SortPairs(scratch, *bytes, (const T *)p->input, (T *)p->outputs[0],
                                           (const value<T> *)p->values, (value<T> *)p->outputs[1],
                                           (int)p->items, 0, 8 * sizeof(T), p->stream);
}

template <class T> cudaError_t segment_keys(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSegmentedSort::StableSortKeys(scratch, *bytes, (const T *)p->input,
                                                    (T *)p->outputs[0], p->items, p->segments,
                                                    p->offsets, p->offsets + 1, p->stream);
}

template <class T> cudaError_t segment_pairs(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSegmentedSort::StableSortPairs(
        scratch, *bytes, (const T *)p->input, (T *)p->outputs[0], (const value<T> *)p->values,
        (value<T> *)p->outputs[1], p->items, p->segments, p->offsets, p->offsets + 1, p->stream);
}

template <class T> cudaError_t radix_segment_keys(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSegmentedRadixSort::SortKeys(
        scratch, *bytes, (const T *)p->input, (T *)p->outputs[0], p->items, p->segments, p->offsets,
        p->offsets + 1, 0, 8 * sizeof(T), p->stream);
}

template <class T> cudaError_t radix_segment_pairs(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSegmentedRadixSort::SortPairs(
        scratch, *bytes, (const T *)p->input, (T *)p->outputs[0], (const value<T> *)p->values,
        (value<T> *)p->outputs[1], p->items, p->segments, p->offsets, p->offsets + 1, 0,
        8 * sizeof(T), p->stream);
}

// Operation, type of the keys, and algorithm.
const named_peer peers[] = {
    {"keys i32 whole", keys<int32_t>},
    {"keys f32 whole", keys<float>},
    {"keys i64 whole", keys<int64_t>},
    {"keys f64 whole", keys<double>},
    {"pairs i32 whole", pairs<int32_t>},
    {"pairs f32 whole", pairs<float>},
    {"pairs i64 whole", pairs<int64_t>},
    {"pairs f64 whole", pairs<double>},
    {"keys i32 segments", segment_keys<int32_t>},
    {"keys f32 segments", segment_keys<float>},
    {"pairs i32 segments", segment_pairs<int32_t>},
    {"keys i32 radix-segments", radix_segment_keys<int32_t>},
    {"keys f32 radix-segments", radix_segment_keys<float>},
    {"pairs i32 radix-segments", radix_segment_pairs<int32_t>},
};

} // namespace

extern "C" [[gnu::visibility("default")]] peer *bench_cub_find(const char *name) {
    return find_peer(peers, name);
}

extern "C" [[gnu::visibility("default")]] int bench_cub_version() { return CUB_VERSION; }
