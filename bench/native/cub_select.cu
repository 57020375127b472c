// CUB's selections as peers. The count goes to `offsets`. `values` is a mask, the values that go
// with keys, or two bounds and the size of the first part, in host memory and 8 bytes each.
#include "problem.h"

#include <cub/device/device_partition.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

namespace {

template <class T> struct at_most {
    T bound;
    __device__ bool operator()(T item) const { return item <= bound; }
};

template <class T> T given(const problem *p, int index) {
    T value;
    std::memcpy(&value, (const int64_t *)p->values + index, sizeof value);
    return value;
}

int *count(const problem *p) { return const_cast<int *>(p->offsets); }

template <class T> cudaError_t mask(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSelect::Flagged(scratch, *bytes, (const T *)p->input, (const bool *)p->values,
                                      (T *)p->outputs[0], count(p), p->items, p->stream);
}

template <class T> cudaError_t compare(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSelect::If(scratch, *bytes, (const T *)p->input, (T *)p->outputs[0], count(p),
                                 p->items, at_most<T>{given<T>(p, 0)}, p->stream);
}

// The second part comes out reversed, after the first.
template <class T> cudaError_t two_way(void *scratch, size_t *bytes, const problem *p) {
    return cub::DevicePartition::If(scratch, *bytes, (const T *)p->input, (T *)p->outputs[0],
                                    count(p), (int)p->items, at_most<T>{given<T>(p, 0)}, p->stream);
}

template <class T> cudaError_t three_way(void *scratch, size_t *bytes, const problem *p) {
    T *first = (T *)p->outputs[0];
    return cub::DevicePartition::If(scratch, *bytes, (const T *)p->input, first,
                                    first + given<int64_t>(p, 2), (T *)p->outputs[1], count(p),
                                    (int)p->items, at_most<T>{given<T>(p, 0)},
                                    at_most<T>{given<T>(p, 1)}, p->stream);
}

template <class T> cudaError_t neighbours(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSelect::Unique(scratch, *bytes, (const T *)p->input, (T *)p->outputs[0],
                                     count(p), p->items, p->stream);
}

template <class T> cudaError_t by_key(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceSelect::UniqueByKey(scratch, *bytes, (const T *)p->input,
                                          (const T *)p->values, (T *)p->outputs[0],
                                          (T *)p->outputs[1], count(p), (int)p->items, p->stream);
}

template <class T> cudaError_t runs(void *scratch, size_t *bytes, const problem *p) {
    return cub::DeviceRunLengthEncode::Encode(scratch, *bytes, (const T *)p->input,
                                              (T *)p->outputs[0], (int *)p->outputs[1], count(p),
                                              (int)p->items, p->stream);
}

// Operation, and type of the items.
const named_peer peers[] = {
    {"mask u8", mask<uint8_t>},
    {"mask bf16", mask<uint16_t>},
    {"mask i32", mask<int32_t>},
    {"mask f32", mask<int32_t>},
    {"mask i64", mask<int64_t>},
    {"compare u8", compare<uint8_t>},
    {"compare i32", compare<int32_t>},
    {"compare f32", compare<float>},
    {"compare i64", compare<int64_t>},
    {"two-way i32", two_way<int32_t>},
    {"three-way i32", three_way<int32_t>},
    {"neighbours i32", neighbours<int32_t>},
    {"neighbours i64", neighbours<int64_t>},
    {"by-key i32", by_key<int32_t>},
    {"runs i32", runs<int32_t>},
};

} // namespace

extern "C" [[gnu::visibility("default")]] peer *bench_cub_find(const char *name) {
    return find_peer(peers, name);
}
