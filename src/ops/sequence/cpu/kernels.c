/* This family's loops over items of one width. Those of a constant length become vectors. */
#include "ops/sequence/cpu/kernels.h"

#include "backend/cpu/intrinsics.h"
#include "backend/cpu/tuning.h"
#include "ops/common/lane.h"
#include "ops/sequence/subtract.h"
#include "ops/sequence/tuning.h"

enum {
    SIZE = sizeof(lane),
    VECTOR_ITEMS = LF_VECTOR_BYTES / SIZE,
    LINE_ITEMS = LF_CACHE_LINE / SIZE
};

/* Reads all of `width` dense items, a constant, before it writes any. */
LF_INLINE void subtract_block(lf_type type, const char *items, int64_t neighbour, char *results,
                              int64_t width) {
    lane own[LINE_ITEMS];
    LF_ROLLED
    for (int64_t i = 0; i < width; i++)
        own[i] = (lane)lf_subtract(type, ((const lane *)items)[i],
                                   ((const lane *)(items + neighbour))[i]);
    __builtin_memcpy(results, own, (size_t)width * SIZE);
}

LF_INLINE void subtract_as(lf_type type, lf_differences run) {
    int64_t done = 0, stride = run.items.stride;
    if (stride == run.results.stride && lf_magnitude(stride) == SIZE && run.count >= LINE_ITEMS) {
        int64_t low = stride < 0 ? LINE_ITEMS - 1 : 0;
        for (; done + LINE_ITEMS <= run.count; done += LINE_ITEMS) {
            int64_t at = (done + low) * stride;
            __builtin_prefetch(
                (const void *)((uintptr_t)run.items.data +
                               (uintptr_t)(at + LF_DIFFERENCE_AHEAD / SIZE * stride)));
            __builtin_prefetch(
                (const void *)((uintptr_t)run.results.data +
                               (uintptr_t)(at + LF_DIFFERENCE_AHEAD / SIZE * stride)),
                1);
            subtract_block(type, run.items.data + at, run.neighbour, run.results.data + at,
                           LINE_ITEMS);
        }
        if (done < run.count && run.items.data != run.results.data) {
            int64_t at = (run.count - LINE_ITEMS + low) * stride;
            return subtract_block(type, run.items.data + at, run.neighbour, run.results.data + at,
                                  LINE_ITEMS);
        }
    }
#pragma clang loop vectorize(disable) unroll_count(2)
    for (; done < run.count; done++) {
        const char *item = run.items.data + done * stride;
        *(lane *)(run.results.data + done * run.results.stride) =
            (lane)lf_subtract(type, *(const lane *)item, *(const lane *)(item + run.neighbour));
    }
}

static void subtract(lf_type type, const lf_differences *run) {
    LF_FOR_SUBTRACTION(SIZE, type, subtract_as, *run);
}

/* As lf_arc_passes, in the items' own width. The arc has neither padding nor a stray NaN. */
LF_INLINE bool any_passes(const lf_arc *arc, const lane *items) {
    lane nearest = (lane)-1, farthest = 0;
    for (int64_t i = 0; i < LF_FIND_BLOCK_BYTES / SIZE; i++) {
        lane turned = (signed_lane)items[i] < 0 ? (lane)arc->magnitude : 0;
        lane along = (lane)((items[i] ^ turned) - (lane)arc->low);
        nearest = LF_MINIMUM(nearest, along);
        farthest = LF_MAXIMUM(farthest, along);
    }
    return arc->outside ? farthest > arc->span : nearest <= arc->span;
}

static int64_t find(const lf_arc *given, lf_line items, int64_t count) {
    enum { BLOCK = LF_FIND_BLOCK_BYTES / SIZE };
    lf_arc arc = *given;
    int64_t place = 0;
    if (items.stride == SIZE && lf_arc_is_plain(&arc, SIZE) && count >= BLOCK) {
        const lane *dense = (const lane *)items.data;
        while (place < count && !any_passes(&arc, dense + LF_MINIMUM(place, count - BLOCK)))
            place = LF_MINIMUM(place + BLOCK, count);
    }
    while (place < count &&
           !lf_arc_passes(&arc, *(const lane *)(items.data + place * items.stride), SIZE))
        place++;
    return place;
}

/* Each run is written in whole cache lines, and the next one overwrites the excess. */
LF_INLINE void decode_as(bool wide, const lf_decode_plan *plan, int64_t run, int64_t left,
                         lane *output, const lane *end) {
    typedef lane line __attribute__((ext_vector_type(LINE_ITEMS), aligned(1)));
    lf_line values = plan->values[LF_RUN_VALUES], lengths = plan->lengths;
    for (;; left = lf_segments_read(lengths.data + ++run * lengths.stride, wide)) {
        lane value = *(const lane *)(values.data + run * values.stride);
        if (left <= end - output - LINE_ITEMS) {
            *(line *)output = value;
            for (int64_t at = LINE_ITEMS; at < left; at += LINE_ITEMS)
                *(line *)(output + at) = value;
            output += left;
            continue;
        }
        left = LF_MINIMUM(left, end - output);
        for (int64_t at = 0; at < left; at++)
            output[at] = value;
        if ((output += left) == end)
            return;
    }
}

static void decode(const lf_decode_plan *plan, int64_t run, int64_t left, char *output,
                   int64_t items) {
    if (plan->wide)
        decode_as(true, plan, run, left, (lane *)output, (lane *)output + items);
    else
        decode_as(false, plan, run, left, (lane *)output, (lane *)output + items);
}

[[maybe_unused]] static lf_run_tally measure(const lf_decode_plan *plan, int64_t first,
                                             int64_t end) {
    uint64_t sum = 0;
    if (plan->lengths.stride == SIZE) {
        lane bits = 0;
        for (const lane *length = (const lane *)plan->lengths.data + first,
                        *last = length + (end - first);
             length < last; length++)
            sum += *length, bits |= *length;
        if ((uint64_t)bits >> 31 == 0 && end - first < LF_TOTAL_LIMIT >> 31)
            return sum;
    }
    sum = 0;
    for (int64_t run = first; run < end; run++)
        sum = lf_add_tallies(sum, lf_tally_of(lf_run_length(plan, run), run));
    return sum;
}

const lf_sequence_kernels LF_KERNEL_NAME(lf_sequence) = {subtract, find, decode,
                                                         SIZE >= 4 ? measure : nullptr};
