/* Scatter by atomics, for operators whose order does not show. A sweep deals out the values. Three
 * steps keep atomics that meet at one address, or that lie scattered in a short line, on the chip:
 *
 *     a thread    holds on to its last term, and combines those for the same item with it
 *     a warp      combines terms that are all for one item
 *     a block     has a cache in shared memory, each of whose slots belongs to the first item that
 *                 asks for it, and is written out at the end
 */
#include "ops/common/lane.h"
#include "ops/gather/gpu/combine/arguments.h"
#include "ops/gather/gpu/spot.h"

#include <lanefold/kernel/vendor/update.h>
#include <lanefold/kernel/warp.h>

enum { BATCH = LF_COMBINE_BATCH };

static constexpr lane INFINITE = LANE_WIDTH == 32 ? 0x7F800000 : (lane)(0x7FFULL << 52);
static constexpr lane CANONICAL_NAN = LANE_WIDTH == 32 ? LF_F32_NAN : (lane)LF_F64_NAN;
static constexpr int64_t NOWHERE = INT64_MIN;
/* A tag is an item's offset as an i32, with this bit flipped, so that 0 is a free slot. */
static constexpr uint32_t TAG_BIAS = 1U << 31;

/* Floats become numbers in their order, with every NaN above them. */
LF_DEVICE lane term_of(const lf_combine_arguments *job, lane item) {
    if (job->mode != LF_COMBINE_FLOATS)
        return item ^ (lane)job->flip;
    lane term = item ^ (item & LANE_TOP_BIT ? LANE_REVERSAL : LANE_TOP_BIT) ^ (lane)job->flip;
    return (item & ~LANE_TOP_BIT) > INFINITE ? LANE_REVERSAL : term;
}

LF_DEVICE lane float_of(const lf_combine_arguments *job, lane term) {
    lane number = term ^ (lane)job->flip;
    number ^= number & LANE_TOP_BIT ? LANE_TOP_BIT : LANE_REVERSAL;
    return term == LANE_REVERSAL ? CANONICAL_NAN : number;
}

LF_DEVICE lane combined(lf_update how, lane a, lane b) {
    switch (how) {
    case LF_UPDATE_ADD: return a + b;
    case LF_UPDATE_OR: return a | b;
    case LF_UPDATE_XOR: return a ^ b;
    default: return lane_maximum(a, b);
    }
}

/* A float's swap fails only when the item has risen, so the loop ends. */
LF_DEVICE void apply(const lf_combine_arguments *job, lf_update how, int64_t offset, lane term) {
    lane *item = (lane *)(LF_GLOBAL lane *)(job->sweep.origins[LF_TABLE] + (uintptr_t)offset),
         flip = (lane)job->flip;
    if (how != LF_UPDATE_MAX) {
        lf_device_update(how == LF_UPDATE_OR && flip ? LF_UPDATE_AND : how, item, sizeof *item,
                         term ^ flip);
    } else if (job->mode == LF_COMBINE_FLOATS) {
        for (lane seen = (lane)lf_peek(item, sizeof *item);;) {
            lane old = seen, best = float_of(job, lane_maximum(term_of(job, old), term));
            if (best == old ||
                (seen = (lane)lf_device_swap_if(item, sizeof *item, old, best)) == old)
                break;
        }
    } else if (job->mode == LF_COMBINE_CLEAR) {
        *item = flip;
    } else if ((flip ^ flip << 1) & LANE_TOP_BIT) {
        lf_device_update(flip & 1 ? LF_UPDATE_SIGNED_MIN : LF_UPDATE_SIGNED_MAX, item, sizeof *item,
                         term ^ flip);
    } else {
        lf_device_update(flip ? LF_UPDATE_MIN : LF_UPDATE_MAX, item, sizeof *item, term ^ flip);
    }
}

typedef struct cache {
    lane *terms;
    uint32_t *tags;
} cache;

LF_DEVICE void send(const lf_combine_arguments *job, lf_update how, cache self, int64_t offset,
                    lane term) {
    int64_t number = offset >> __builtin_ctz(sizeof(lane));
    uint32_t tag = (uint32_t)number ^ TAG_BIAS, bits = job->slot_bits;
    uint32_t slot = (tag + (tag >> bits) + (tag >> 2 * bits)) & ((1U << bits) - 1);
    uint32_t owner = (uint32_t)lf_peek(&self.tags[slot], sizeof tag);
    bool tagged = number == (int32_t)number && tag != 0;
    if (owner == 0 && tagged)
        owner = (uint32_t)lf_shared_swap_if(&self.tags[slot], sizeof tag, 0, tag);
    if (tagged && (owner == tag || owner == 0))
        lf_shared_update(how, &self.terms[slot], sizeof term, term);
    else
        apply(job, how, offset, term);
}

/* The whole warp calls this. Lanes with nothing to send have the offset NOWHERE. */
LF_DEVICE void send_together(const lf_combine_arguments *job, lf_update how, cache self,
                             int64_t offset, lane term) {
    int64_t first = offset;
    lf_warp_shuffle(&first, sizeof first, 0, LF_WARP);
    if (!lf_warp_any(offset != first, LF_WARP) && first != NOWHERE) {
        LF_UNROLL
        for (uint32_t distance = LF_WARP / 2; distance > 0; distance /= 2) {
            lane other = term;
            lf_warp_shuffle_xor(&other, sizeof other, distance, LF_WARP);
            term = combined(how, term, other);
        }
        offset = lf_lane_index() % LF_WARP ? NOWHERE : offset;
    }
    if (offset != NOWHERE)
        send(job, how, self, offset, term);
}

LF_DEVICE void scatter(const lf_combine_arguments *job, lf_update how, cache self, spot at) {
    const lf_sweep *sweep = &job->sweep;
    int64_t held_offset = NOWHERE;
    lane held = 0;
    LF_ROLLED
    for (; lf_warp_any(at.steps > 0, LF_WARP); advance(sweep, &at, BATCH)) {
        uint64_t indices[BATCH];
        lane items[BATCH];
        load_indices(&job->source, sweep, &at, BATCH, indices);
        LF_UNROLL
        for (int32_t i = 0; i < BATCH; i++)
            items[i] = job->mode < LF_COMBINE_WINNERS && i < at.steps
                           ? (lane)load_at(ahead(sweep, &at, LF_LIST, i), sizeof(lane))
                           : (lane)ahead(sweep, &at, LF_MARK, i);
        check_indices(&job->source, sweep, &at, BATCH, indices);
        LF_UNROLL
        for (int32_t i = 0; i < BATCH; i++) {
            bool good = is_good(&job->source, indices[i]);
            int64_t offset =
                good ? (int64_t)named_by(&job->source, sweep, &at, i, indices[i]) : NOWHERE;
            lane term = term_of(job, items[i]);
            bool same = offset == held_offset;
            send_together(job, how, self, same ? NOWHERE : held_offset, held);
            held = same ? combined(how, held, term) : term;
            held_offset = offset;
        }
    }
    send_together(job, how, self, held_offset, held);
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t slot = lf_thread_index(); slot < 1U << job->slot_bits; slot += LF_BLOCK)
        if (self.tags[slot])
            apply(job, how, (int32_t)(self.tags[slot] ^ TAG_BIAS) * (int64_t)sizeof(lane),
                  self.terms[slot]);
}

LF_KERNEL(scatter_combine, LF_BLOCK, lf_combine_arguments) {
    const lf_combine_arguments *job = &arguments;
    const lf_sweep *sweep = &job->sweep;
    uint32_t slots = 1U << job->slot_bits;
    cache self = {lf_shared_memory(), (uint32_t *)((lane *)lf_shared_memory() + slots)};
    LF_ROLLED
    for (uint32_t slot = lf_thread_index(); slot < slots; slot += LF_BLOCK)
        self.terms[slot] = self.tags[slot] = 0;
    lf_await_earlier_kernels();
    spot at = first_spot(sweep, count_in_use(&job->source.count, sweep->axes[sweep->along].length,
                                             job->source.fault));
    at.of[LF_TABLE] -= sweep->origins[LF_TABLE];
    lf_block_barrier();
    switch (job->on_terms) {
    case LF_SUM: scatter(job, LF_UPDATE_ADD, self, at); break;
    case LF_OR: scatter(job, LF_UPDATE_OR, self, at); break;
    case LF_XOR: scatter(job, LF_UPDATE_XOR, self, at); break;
    default: scatter(job, LF_UPDATE_MAX, self, at);
    }
}

#if LANE_WIDTH == 32
LF_KERNEL(scatter_reset, LF_BLOCK, lf_reset_arguments) {
    int64_t first = (int64_t)lf_block_index() * LF_BLOCK * LF_RESET_WORDS + lf_thread_index();
    lf_await_earlier_kernels();
    LF_UNROLL
    for (int64_t i = 0; i < LF_RESET_WORDS; i++)
        if (first + i * LF_BLOCK < arguments.words)
            ((LF_FOUR_WORDS *)arguments.memory)[first + i * LF_BLOCK] = ~(LF_FOUR_WORDS){};
}
#endif
