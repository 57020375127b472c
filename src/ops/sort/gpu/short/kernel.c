/* Sorts by counting: a key's place is the number of keys that come before it. Each block stages a
 * whole line's numbers, and places a *group* of 32. A lane has one of those, and each warp counts
 * in its own share of the line. The time does not depend on the keys, and the lines' length is
 * bounded. */
#include "core/arithmetic.h"
#include "ops/sort/gpu/short/tuning.h"
#include "ops/sort/plan.h"

#include <lanefold/kernel/vendor/relay.h>

enum { WARPS = LF_SHORT_THREADS / LF_SHORT_KEYS };

typedef struct block_state {
    union {
        alignas(16) uint64_t wide[LF_SHORT_BYTES / 8];
        uint32_t narrow[LF_SHORT_BYTES / 4];
    };
    uint32_t places[LF_SHORT_KEYS];
} block_state;

/* `size` is 1, 2, 4 or 8. */
LF_DEVICE uint64_t read_item(const char *item, uint32_t size) {
    item = lf_global((uintptr_t)item);
    return size == 8   ? *(const uint64_t *)item
           : size == 4 ? *(const uint32_t *)item
           : size == 2 ? *(const uint16_t *)item
                       : *(const uint8_t *)item;
}

LF_DEVICE void write_item(char *item, uint64_t bits, uint32_t size) {
    lf_store_if(true, lf_global((uintptr_t)item), 0, bits, size);
}

/* `size` is a constant. The last group is filled with the greatest number. */
LF_DEVICE void stage_sized(const lf_sort_plan *plan, const char *keys, block_state *own,
                           uint32_t size) {
    uint32_t last = (uint32_t)plan->along.length - 1, end = last | (LF_SHORT_KEYS - 1);
    LF_ROLLED
    for (uint32_t first = lf_thread_index(); first <= end;
         first += LF_SHORT_LOADS * LF_SHORT_THREADS) {
        uint64_t held[LF_SHORT_LOADS];
        LF_UNROLL
        for (uint32_t i = 0; i < LF_SHORT_LOADS; i++) {
            uint32_t index = LF_MINIMUM(first + i * LF_SHORT_THREADS, last);
            held[i] = read_item(keys + index * plan->along.strides[LF_KEYS], size);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < LF_SHORT_LOADS; i++) {
            uint32_t index = first + i * LF_SHORT_THREADS;
            uint64_t number = index <= last ? lf_sort_number(&plan->order, held[i], size) : ~0ULL;
            if (index <= end && size == 8)
                own->wide[index] = number;
            else if (index <= end)
                own->narrow[index] = (uint32_t)number;
        }
    }
}

LF_DEVICE void stage_numbers(const lf_sort_plan *plan, const char *keys, block_state *own) {
    switch (plan->key_size) {
    case 8: return stage_sized(plan, keys, own, 8);
    case 4: return stage_sized(plan, keys, own, 4);
    case 2: return stage_sized(plan, keys, own, 2);
    default: return stage_sized(plan, keys, own, 1);
    }
}

/* `wide` is a constant. */
LF_DEVICE uint64_t number_at(const block_state *own, uint32_t index, bool wide) {
    return wide ? own->wide[index] : own->narrow[index];
}

/* The keys before key `index` in this warp's groups. Equal keys count if they are earlier. */
LF_DEVICE uint32_t count_before(const block_state *own, uint32_t groups, uint32_t index,
                                bool wide) {
    uint64_t number = number_at(own, index, wide);
    uint32_t count = 0, warp = lf_thread_index() / LF_SHORT_KEYS, home = index / LF_SHORT_KEYS;
    LF_ROLLED
    for (uint32_t group = warp; group < groups; group += WARPS) {
        if (group < home) {
            LF_UNROLL
            for (uint32_t i = 0; i < LF_SHORT_KEYS; i++)
                count += number_at(own, group * LF_SHORT_KEYS + i, wide) <= number;
        } else if (group > home) {
            LF_UNROLL
            for (uint32_t i = 0; i < LF_SHORT_KEYS; i++)
                count += number_at(own, group * LF_SHORT_KEYS + i, wide) < number;
        }
    }
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SHORT_KEYS; i += WARPS) {
        uint32_t other = home * LF_SHORT_KEYS + warp + i;
        uint64_t rival = number_at(own, other, wide);
        count += other < index ? rival <= number : rival < number;
    }
    return count;
}

LF_KERNEL(sort_short, LF_SHORT_THREADS, lf_sort_plan) {
    const lf_sort_plan *plan = &arguments;
    LF_SHARED(block_state, own);
    const int64_t *strides = plan->along.strides;
    uint32_t length = (uint32_t)plan->along.length, blocks = (length - 1) / LF_SHORT_KEYS + 1;
    uint32_t lane = lf_thread_index() % LF_SHORT_KEYS, warp = lf_thread_index() / LF_SHORT_KEYS;
    uint32_t index = lf_block_index() % blocks * LF_SHORT_KEYS + lane;
    lf_offsets line = lf_axes_locate(&plan->lines, lf_block_index() / blocks);
    const char *keys = plan->keys + line.of[LF_KEYS];
    if (warp == 0)
        own->places[lane] = 0;
    lf_await_earlier_kernels();
    stage_numbers(plan, keys, own);
    lf_block_barrier();
    lf_shared_add(&own->places[lane], plan->key_size == 8
                                          ? count_before(own, blocks, index, true)
                                          : count_before(own, blocks, index, false));
    lf_block_barrier();
    if (index >= length)
        return;

    uint32_t place = own->places[lane], unit = LF_MINIMUM(plan->value_alignment, 8);
    if (warp == WARPS - 1 && plan->sorted_keys)
        write_item(plan->sorted_keys + line.of[LF_SORTED_KEYS] + place * strides[LF_SORTED_KEYS],
                   read_item(keys + index * strides[LF_KEYS], plan->key_size), plan->key_size);
    if (plan->payload == LF_PAYLOAD_NONE)
        return;
    char *to = plan->sorted_values + line.of[LF_SORTED_VALUES] + place * strides[LF_SORTED_VALUES];
    if (plan->payload == LF_PAYLOAD_INDICES) {
        if (warp == 0)
            write_item(to, index, (uint32_t)plan->value_size);
        return;
    }
    const char *from = plan->values + line.of[LF_VALUES] + index * strides[LF_VALUES];
    LF_ROLLED
    for (int64_t at = warp * unit; at < plan->value_size; at += WARPS * unit)
        write_item(to + at, read_item(from + at, unit), unit);
}
