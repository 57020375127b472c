/* How the tiles that hold the parts of a long block get its peak, and so read it only once.
 *
 * Each posts the peak of its part on a board, and a thread of it watches for each other's. Blocks
 * of threads start nearly in order, so the wait is short. But nothing promises that, and so a
 * thread that has waited long enough reads the part itself. Device code. */
#pragma once

#include "ops/quantize/gpu/along/tile.h"
#include "ops/quantize/tuning.h"

static constexpr uint64_t POSTED = 1ULL << 32;

LF_DEVICE uint32_t peak_of_part(const lf_runs_arguments *self, const tile *tile, uint32_t part) {
    const lf_quantize_plan *plan = &self->job.plan;
    int64_t each = self->job.unit_items, stride = plan->along.strides[LF_WIDE];
    int64_t left = LF_MINIMUM(plan->block, plan->along.length - tile->block * plan->block);
    int64_t offset = tile->at.of[LF_WIDE] + ((int64_t)part - tile->part) * each * stride;
    uint32_t peak = 0;
    LF_ROLLED
    for (left = LF_MINIMUM(left - part * each, each); left > 0; left--, offset += stride) {
        uint32_t size = lf_item_size(plan->wide_type);
        uint64_t bits = lf_load_bits(plan->wide + offset * size, size);
        float item = size == 8   ? lf_wide_value(LF_F64, bits)
                     : size == 4 ? lf_f32_from_bits((uint32_t)bits)
                                 : lf_half_to_f32(plan->wide_type, (uint16_t)bits);
        peak = lf_greater(peak, lf_peak_of(item));
    }
    return peak;
}

/* Keeps the memory busy while tiles wait. */
LF_DEVICE void prefetch_later_tile(const lf_runs_arguments *self, const tile *tile) {
    enum { FETCHED_BYTES = 64 };
    uint32_t bytes = tile->chunks * CHUNK;
    if (!tile->start || !spans(&self->job.plan, tile->start + self->ahead, bytes))
        return;
    LF_ROLLED
    for (uint32_t i = lf_thread_index() * FETCHED_BYTES; i < bytes; i += LF_BLOCK * FETCHED_BYTES)
        lf_prefetch(tile->start + self->ahead + i);
}

/* Posts the tile's peak, and gives the thread that of the part with its number, or the tile's. */
LF_DEVICE uint32_t exchange_peaks(const lf_runs_arguments *self, const tile *tile, uint32_t peak) {
    uint32_t thread = lf_thread_index();
    uint64_t *slot = self->board + (lf_block_index() - tile->part + thread);
    if (thread == tile->part)
        lf_device_store(slot, POSTED | peak);
    prefetch_later_tile(self, tile);
    if (thread == tile->part || thread >= self->job.parts.divisor.value)
        return peak;
    LF_ROLLED
    for (int tries = 0; tries < LF_BOARD_TRIES; tries++) {
        uint64_t word = lf_device_load(slot);
        if (word)
            return (uint32_t)word;
    }
    peak = peak_of_part(self, tile, thread);
    lf_device_store(slot, POSTED | peak);
    return peak;
}
