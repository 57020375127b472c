// CUB's DeviceMergeSort and DeviceSelect with the same functions.
#include "functions.h"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_select.cuh>

template <class T, bool (*precedes)(T, T), bool (*keeps)(T)> struct functor {
    __device__ bool operator()(T one, T other) const { return precedes(one, other); }
    __device__ bool operator()(T item) const { return keeps(item); }
};

template <class T, bool (*precedes)(T, T), bool (*keeps)(T)>
static int run(void *scratch, size_t *bytes, const void *input, void *output, int count,
               int64_t *selected) {
    functor<T, precedes, keeps> function;
    const T *items = (const T *)input;
    return selected ? cub::DeviceSelect::If(scratch, *bytes, items, (T *)output, selected, count,
                                            function)
                    : cub::DeviceMergeSort::StableSortKeysCopy(scratch, *bytes, items, (T *)output,
                                                               count, function);
}

#define PEER(item) run<item, precedes_##item, keeps_##item>,
extern "C" function_peer *const cub_function_peers[] = {ITEMS(PEER)};
