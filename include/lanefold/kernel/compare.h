/* Makes a function a comparison for merge_sort.h. Include it once for each:
 *
 *     LF_DEVICE bool is_nearer(point a, point b) { ... }
 *     #define LF_COMPARE is_nearer
 *     #define LF_ITEM point
 *     #include <lanefold/kernel/compare.h>
 *
 * The function says whether `a` comes strictly before `b`. If LF_CONTEXT is defined as a type, it
 * takes a third argument of that type, given as `.context`. The header removes these definitions,
 * and defines names that start with the function's.
 *
 * Each thread sorts its row. Then runs of 1, 2, 4 ... rows merge in pairs, and each thread finds
 * where its row of the result starts, as in Odeh and others' "Merge Path". */
#include "merge_sort.h"

#if !defined(LF_COMPARE) || !defined(LF_ITEM)
#error "Define LF_COMPARE as the function, and LF_ITEM as the type that it takes."
#endif

#define LF_OWN(name) LF_JOIN(LF_COMPARE, _##name)

typedef LF_ITEM LF_OWN(item);
#undef LF_ITEM
#define LF_ITEM LF_OWN(item)

typedef struct LF_OWN(options) {
#ifdef LF_CONTEXT
    LF_CONTEXT context;
#else
    char unused;
#endif
} LF_OWN(options);

/* The caller's name is used only where ours all start with lf_. */
LF_DEVICE bool LF_OWN(apply)(LF_ITEM lf_a, LF_ITEM lf_b, LF_OWN(options) lf_options) {
#ifdef LF_CONTEXT
    return LF_COMPARE(lf_a, lf_b, lf_options.context);
#else
    return (void)lf_options, LF_COMPARE(lf_a, lf_b);
#endif
}
#define LF_PRECEDES(a, b) LF_OWN(apply)(a, b, options)

/* Only a network that swaps neighbours is stable. */
LF_DEVICE void LF_OWN(sort_row)(LF_ITEM *keys, char *values, uint32_t value_size, uint32_t each,
                                uint32_t real, LF_OWN(options) options) {
    LF_UNROLL
    for (uint32_t round = 0; round < each; round++) {
        LF_UNROLL
        for (uint32_t i = 1; i < each; i++) {
            if (i % 2 == round % 2)
                continue;
            LF_ITEM earlier = keys[i - 1], later = keys[i];
            bool swaps = i < real && LF_PRECEDES(later, earlier);
            keys[i - 1] = swaps ? later : earlier;
            keys[i] = swaps ? earlier : later;
            lf_swap_if(swaps, values + (i - 1) * value_size, values + i * value_size, value_size);
        }
    }
}

LF_DEVICE LF_ITEM LF_OWN(staged)(lf_staging stage, uint32_t position) {
    LF_ITEM key;
    lf_stage_get(stage, position, &key);
    return key;
}

/* The runs are from `start` to `middle` and on to `end`. Takes `real` keys of their merger, from
 * position `first`, and says where each came from. */
LF_DEVICE void LF_OWN(merge_row)(lf_staging stage, uint32_t start, uint32_t middle, uint32_t end,
                                 uint32_t first, uint32_t each, uint32_t real, LF_ITEM *keys,
                                 uint32_t *sources, LF_OWN(options) options) {
    uint32_t sum = first + middle; /* of the two positions, all along the diagonal */
    uint32_t left = lf_larger(sum, start + end) - end, high = lf_smaller(first, middle);
    while (left < high) {
        uint32_t probe = (left + high) / 2;
        if (LF_PRECEDES(LF_OWN(staged)(stage, sum - 1 - probe), LF_OWN(staged)(stage, probe)))
            high = probe;
        else
            left = probe + 1;
    }
    uint32_t right = sum - left, last = end - 1;
    LF_ITEM left_key = LF_OWN(staged)(stage, left);
    LF_ITEM right_key = LF_OWN(staged)(stage, lf_smaller(right, last));
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++) {
        bool takes_right = right < end && (left >= middle || LF_PRECEDES(right_key, left_key));
        sources[i] = takes_right ? right : left;
        if (i < real)
            keys[i] = takes_right ? right_key : left_key;
        if (i + 1 == each)
            break;
        LF_ITEM next = LF_OWN(staged)(stage, lf_smaller(sources[i] + 1, last));
        if (takes_right)
            right++, right_key = next;
        else
            left++, left_key = next;
    }
}

LF_DEVICE void LF_OWN(sort_tile)(lf_tile_shape shape, LF_ITEM *keys, char *values,
                                 uint32_t value_size, uint32_t count, uint32_t *sources,
                                 void *storage, LF_OWN(options) options) {
    uint32_t rank = lf_group_rank(shape.group), each = shape.each;
    uint32_t real = lf_own_count(shape.group, each, count);
    lf_staging stage = lf_stage_at(storage, shape, LF_WIDEST_ACCESS);
    lf_staging value_stage = lf_stage_at(
        storage, lf_shape_of(shape.group, each, lf_larger(value_size, 1), 1), LF_WIDEST_ACCESS);
    /* Waves may go their own ways only while each has the same bytes for keys and for values. */
    uint32_t least = value_size == 0 || value_size == shape.size ? 1 : LF_MOST_THREADS;
    count = lf_smaller(count, lf_tile_items(shape));
    LF_OWN(sort_row)(keys, values, value_size, each, real, options);
    LF_ROLLED
    for (uint32_t rows = 1; rows < lf_group_threads(shape.group); rows *= 2) {
        uint32_t start = (rank & (0 - 2 * rows)) * each, threads = lf_larger(2 * rows, least);
        if (rows > 1)
            lf_merge_barrier(shape.group, lf_larger(rows, least));
        lf_stage_put_row(stage, rank, keys);
        lf_merge_barrier(shape.group, 2 * rows);
        if (real > 0)
            LF_OWN(merge_row)(stage, start, lf_smaller(start + rows * each, count),
                              lf_smaller(start + 2 * rows * each, count), rank * each, each, real,
                              keys, sources, options);
        if (value_size == 0)
            continue;
        lf_merge_barrier(shape.group, threads);
        lf_stage_put_row(value_stage, rank, values);
        lf_merge_barrier(shape.group, 2 * rows);
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            if (i < real)
                lf_stage_get(value_stage, sources[i], values + i * value_size);
    }
}

#undef LF_OWN
#undef LF_PRECEDES
#undef LF_COMPARE
#undef LF_ITEM
#undef LF_CONTEXT
