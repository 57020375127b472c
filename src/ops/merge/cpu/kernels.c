/* A batch of binary searches, a level at a time. The reads of a level depend on nothing but the
 * level before, so their misses overlap; they are then compared as vectors. */
#include "ops/merge/cpu/kernels.h"

#include "backend/cpu/cpu.h"
#include "ops/common/lane.h"

#if LANE_WIDTH == 64
typedef uint64_t number;
#else
typedef uint32_t number;
#endif

/* `floating` is a constant. */
LF_INLINE number number_of(lf_sort_order order, bool floating, lane key) {
    order.floating = floating;
    order.shift = 0;
    order.nan_for_minus_zero &= sizeof key == 1;
    return (number)lf_sort_number(&order, key, sizeof key);
}

LF_INLINE int64_t count_before(lf_sort_order order, bool floating, const lf_search_batch *batch,
                               number target) {
    int64_t found = 0;
    for (int64_t range = batch->length + 1; range > 1; range -= range / 2) {
        lane key = *(const lane *)(batch->places[0] +
                                   (uintptr_t)((found + range / 2 - 1) * batch->stride));
        found += __builtin_unpredictable(number_of(order, floating, key) < target) ? range / 2 : 0;
    }
    return found;
}

LF_INLINE void search_as(lf_sort_order order, bool floating, bool upper, lf_search_batch *batch) {
    number targets[LF_SEARCH_BATCH], least = (number)-1, most = 0;
    lane keys[LF_SEARCH_BATCH];
    uintptr_t *places = batch->places;
    int64_t count = batch->count, stride = batch->stride, low = 0, high = batch->length;
    __builtin_memcpy(keys, batch->queries, (size_t)count * sizeof *keys);
    for (int64_t i = 0; i < count; i++) {
        targets[i] = number_of(order, floating, keys[i]);
        least = LF_MINIMUM(least, targets[i]);
        most = LF_MAXIMUM(most, targets[i]);
    }
    if (batch->shared && high >= LF_LEAST_NARROWED_LINE && count > 2) {
        low = count_before(order, floating, batch, least);
        high = most + upper < most ? high : count_before(order, floating, batch, most + upper);
        for (int64_t i = 0; i < count; i++)
            places[i] += (uintptr_t)(low * stride);
    }
    /* An upper bound counts the keys whose complement is not under the query's. */
    number turn = upper ? (number)-1 : 0;
    order.flip ^= turn;
    for (int64_t i = 0; i < count; i++)
        targets[i] ^= turn;
    for (int64_t range = high - low + 1; range > 1; range -= range / 2) {
        uintptr_t step = (uintptr_t)(range / 2 * stride), ahead = step - (uintptr_t)stride;
        uintptr_t if_under = upper ? 0 : step, if_not = upper ? step : 0;
#pragma clang loop vectorize(disable) unroll_count(8)
        for (int64_t i = 0; i < count; i++)
            keys[i] = *(const lane *)(places[i] + ahead);
        for (int64_t i = 0; i < count; i++)
            places[i] += __builtin_unpredictable(number_of(order, floating, keys[i]) < targets[i])
                             ? if_under
                             : if_not;
    }
}

static void search(const lf_sort_order *order, bool upper, lf_search_batch *batch) {
    if (order->floating)
        search_as(*order, true, upper, batch);
    else
        search_as(*order, false, upper, batch);
}

const lf_search_kernels LF_KERNEL_NAME(lf_search) = {search};
