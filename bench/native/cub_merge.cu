// CUB's merge, search, adjacent difference and find as peers. A second array, which is the second
// run or the sorted keys, takes the place of the offsets, and so has `segments` + 1 items.
#include "problem.h"

#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_find.cuh>
#include <cub/device/device_merge.cuh>

#include <type_traits>

namespace {

template <class T> using value = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <class T> cudaError_t keys(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceMerge::MergeKeys(scratch, *bytes, (const T *)p->input, p->items,
                                       (const T *)p->offsets, p->segments + 1, (T *)p->outputs[0],
                                       cuda::std::less<T>{}, p->stream);
}

// The second run's values follow the first's.
template <class T> cudaError_t pairs(void *scratch, size_t *bytes, const problem *p) {
    const value<T> *values = (const value<T> *)p->values;
    return cub::DeviceMerge::MergePairs(scratch, *bytes, (const T *)p->input, values, p->items,
                                        (const T *)p->offsets, values + p->items, p->segments + 1,
                                        (T *)p->outputs[0], (value<T> *)p->outputs[1],
                                        cuda::std::less<T>{}, p->stream);
}

template <class T> cudaError_t lower(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceFind::LowerBound(scratch, *bytes, (const T *)p->offsets, (int)p->segments + 1,
                                       (const T *)p->input, (int)p->items, (int64_t *)p->outputs[0],
                                       cuda::std::less<T>{}, p->stream);
}

template <class T> cudaError_t lower_of_sorted(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceFind::LowerBoundSortedValues(
        scratch, *bytes, (const T *)p->offsets, (int)p->segments + 1, (const T *)p->input,
        (int)p->items, (int64_t *)p->outputs[0], cuda::std::less<T>{}, p->stream);
}

template <class T> cudaError_t left(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceAdjacentDifference::SubtractLeftCopy(scratch, *bytes, (const T *)p->input,
                                                           (T *)p->outputs[0], (int)p->items,
                                                           cuda::std::minus<T>{}, p->stream);
}

template <class T> cudaError_t left_in_place(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceAdjacentDifference::SubtractLeft(
        scratch, *bytes, (T *)p->outputs[0], (int)p->items, cuda::std::minus<T>{}, p->stream);
}

struct is_positive {
    template <class T> __device__ bool operator()(T item) const { return item > 0; }
};

template <class T> cudaError_t find(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceFind::FindIf(scratch, *bytes, (const T *)p->input, (int64_t *)p->outputs[0],
                                   is_positive{}, (int)p->items, p->stream);
}

const named_peer peers[] = {
    {"keys u8", keys<uint8_t>},
    {"keys i16", keys<int16_t>},
    {"keys i32", keys<int32_t>},
    {"keys f32", keys<float>},
    {"keys i64", keys<int64_t>},
    {"keys f64", keys<double>},
    {"pairs i32", pairs<int32_t>},
    {"pairs f32", pairs<float>},
    {"pairs i64", pairs<int64_t>},
    {"pairs f64", pairs<double>},
    {"lower i32", lower<int32_t>},
    {"lower f32", lower<float>},
    {"lower i64", lower<int64_t>},
    {"lower i32 sorted", lower_of_sorted<int32_t>},
    {"lower f32 sorted", lower_of_sorted<float>},
    {"lower i64 sorted", lower_of_sorted<int64_t>},
    {"left i8", left<int8_t>},
    {"left f32", left<float>},
    {"left i64", left<int64_t>},
    {"in-place i8", left_in_place<int8_t>},
    {"in-place i32", left_in_place<int32_t>},
    {"find i8", find<int8_t>},
    {"find f32", find<float>},
    {"find i64", find<int64_t>},
};

} // namespace

extern "C" [[gnu::visibility("default")]] peer *bench_cub_find(const char *name) {
    return find_peer(peers, name);
}
