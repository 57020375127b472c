/* The table of a tile's scales, in shared memory. runs.h has the method. Device code. */
#pragma once

#include "ops/quantize/gpu/along/board.h"

LF_DEVICE lf_scale *table_of(const lf_runs_arguments *self) {
    return (lf_scale *)((char *)lf_shared_memory() + self->table);
}

/* Mask i keeps the first i halves of words in a chunk. */
typedef chunk mask_table[9];

LF_DEVICE void fill_masks(uint32_t thread, chunk *masks) {
    if (thread < 9 * 8)
        ((uint16_t *)masks)[thread] = thread % 8 < thread / 8 ? 0xFFFF : 0;
}

/* A peak in the making: by the quick way of piece.h, or else by the sure one. */
LF_DEVICE void add_chunk(bool sure, lf_type type, uint32_t size, chunk items, tally *found) {
    if (sure)
        tally_chunk(type, items, found);
    else
        found->unsigned_most = greatest_with(size, found->unsigned_most, items);
}

/* One member's part of the peak of the staged items `within`. All members take the two ends. */
LF_DEVICE uint32_t staged_peak(bool sure, uint32_t size, const lf_runs_arguments *self,
                               const chunk *masks, range within) {
    lf_type type = self->job.plan.wide_type;
    uint32_t members = 1U << self->team_level, halves = size / 2;
    uint32_t from = (uint32_t)within.from * halves, to = (uint32_t)within.to * halves;
    uint32_t first = from / 8, last = to / 8;
    tally found = {};
    if (!self->whole_chunks) {
        LF_KEEP_BRANCH(sure);
        last = (to - 1) / 8;
        chunk head = masks[lf_lesser(to - 8 * first, 8)] & ~masks[from % 8];
        add_chunk(sure, type, size, *staged_chunk(first) & head, &found);
        add_chunk(sure, type, size, *staged_chunk(last) & masks[last > first ? to - 8 * last : 0],
                  &found);
        first++;
    }
    LF_ROLLED
    for (first += lf_thread_index() & (members - 1); first < last; first += 2 * members) {
        chunk one = *staged_chunk(first),
              other = *staged_chunk(lf_lesser(first + members, last - 1));
        add_chunk(sure, type, size, one, &found);
        add_chunk(sure, type, size, other, &found);
    }
    return sure ? tallied_peak(type, found, false)
                : peak_from_greatest(type, size, found.unsigned_most);
}

typedef struct table_entry {
    uint32_t row, block; /* in the tile */
} table_entry;

LF_DEVICE table_entry entry_at(const lf_runs_arguments *self, uint32_t number) {
    uint32_t row = lf_divide(number, &self->row_blocks);
    return (table_entry){row, number - row * self->row_blocks.value};
}

LF_DEVICE range places_of(const lf_runs_arguments *self, const tile *tile, table_entry entry) {
    int32_t start = tile->lead + (int32_t)(entry.row * self->pitch.value);
    int32_t column = (int32_t)(entry.block * self->block.value);
    return (range){start + column,
                   start + LF_MINIMUM(column + (int32_t)self->block.value, tile->columns)};
}

LF_DEVICE int64_t entry_offset(const lf_runs_arguments *self, const tile *tile, table_entry entry) {
    LF_KEEP_BRANCH(0);
    int64_t row =
        tile->at.of[LF_SCALES] + nested_row(&self->job, &self->nest, tile->row + entry.row);
    return lf_scale_offset(&self->job.plan, row, tile->block + entry.block);
}

LF_DEVICE uint32_t entry_peak(uint32_t size, const lf_runs_arguments *self, tile *tile,
                              const chunk *masks, range within) {
    uint32_t peak = staged_peak(false, size, self, masks, within);
    if (peak < LF_INFINITY_BITS)
        return peak;
    tile->doubt = true;
    return staged_peak(true, size, self, masks, within);
}

/* Leaves each peak in the table, where the first thread of its team will find it. Teams of several
 * threads make one turn, in which they all meet. */
LF_DEVICE void find_peaks(uint32_t size, const lf_runs_arguments *self, tile *shared,
                          const chunk *masks, uint32_t *warp_peaks) {
    const tile own = *shared;
    uint32_t level = self->team_level, number = lf_thread_index() >> level, peak = 0;
    LF_KEEP_BRANCH(size);
    LF_ROLLED
    for (uint32_t i = number; i < own.scales; i += LF_BLOCK) {
        peak = entry_peak(size, self, shared, masks, places_of(self, &own, entry_at(self, i)));
        if (level == 0)
            table_of(self)[i].value = lf_f32_from_bits(peak);
    }
    if (level == 0)
        return;
    peak = neighbours_peak(peak, level, warp_peaks);
    if (self->board)
        peak = neighbours_peak(exchange_peaks(self, shared, peak), level, warp_peaks + LF_WARPS);
    if (number < own.scales && lf_thread_index() == number << level)
        table_of(self)[number].value = lf_f32_from_bits(peak);
}

/* Turns peaks into scales and writes their codes, or reads those that are given. */
LF_DEVICE void enter_scales(lf_type type, const lf_runs_arguments *self, tile *tile,
                            float tensor_scale) {
    const lf_quantize_plan *plan = &self->job.plan;
    uint32_t number = lf_thread_index() >> self->team_level, count = tile->scales;
    int64_t first = tile->first_scale;
    lf_scale whole = tensor_divisor(tensor_scale);
    float bound = 0;
    LF_KEEP_BRANCH(type);
    if (lf_thread_index() != number << self->team_level)
        return;
    LF_ROLLED
    for (; number < count; number += LF_BLOCK) {
        lf_scale *entry = &table_of(self)[number];
        int64_t offset =
            self->dense_scales ? first + number : entry_offset(self, tile, entry_at(self, number));
        float peak = 0;
        uint32_t code;
        if (plan->finds_scales) {
            peak = entry->value;
            code = scale_code_as(type, plan, lf_f32_bits(peak), whole);
            store_scale_at(type, plan->scales, offset, code);
        } else {
            code = load_scale_at(type, plan->scales, offset);
        }
        *entry = guarded_scale(type, plan, code, tensor_scale);
        bound = __builtin_fmaf(peak, entry->reciprocal, bound);
    }
    if (!(bound < 0x1p127F))
        tile->doubt = true;
}

/* Ends with a barrier, after which the stage is full too. */
LF_DEVICE void fill_table(const lf_runs_arguments *self, tile *tile, const chunk *masks) {
    LF_SHARED(typeof(uint32_t[2 * LF_WARPS]), warp_peaks);
    const lf_quantize_plan *plan = &self->job.plan;
    float tensor_scale = tensor_scale_of(plan);
    if (self->pads)
        pad_scales(plan);
    if (plan->finds_scales) {
        lf_copy_wait();
        lf_block_barrier();
        if (staged_size(plan->wide_type) == 2)
            find_peaks(2, self, tile, masks, *warp_peaks);
        else
            find_peaks(4, self, tile, masks, *warp_peaks);
    }
    if (plan->scaling.type == LF_E8M0)
        enter_scales(LF_E8M0, self, tile, 1);
    else if (plan->scaling.type == LF_F32)
        enter_scales(LF_F32, self, tile, 1);
    else
        enter_scales(LF_E4M3FN, self, tile, tensor_scale);
    lf_copy_wait();
    lf_block_barrier();
}

LF_DEVICE uint32_t shifted(uint32_t word, uint32_t places) {
    return places < 32 ? word << places : 0;
}

LF_DEVICE uint32_t lowest_bits(uint32_t count) {
    uint32_t others = shifted(~0U, count);
    LF_FORGET(others); /* or the shift is no longer seen as one instruction */
    return ~others;
}

/* Which scales a piece's items have. A place with no item shares one with a place that has. */
typedef struct piece_scales {
    uint32_t first;  /* its byte in shared memory */
    uint32_t starts; /* a bit for each later place that starts a block */
} piece_scales;

LF_DEVICE const lf_scale *scale_at(uint32_t byte) {
    return (const lf_scale *)((const char *)lf_shared_memory() + byte);
}

LF_DEVICE piece_scales scales_at(const lf_runs_arguments *self, const tile *tile, int32_t place) {
    uint32_t item = (uint32_t)LF_MAXIMUM(place - tile->lead, 0), columns = (uint32_t)tile->columns;
    uint32_t row = lf_divide(item, &self->pitch), column = item - row * self->pitch.value;
    uint32_t block = lf_divide(lf_lesser(column, columns - 1), &self->block);
    uint32_t starts = shifted(self->block_starts, (block + 1) * self->block.value - column) &
                      lowest_bits(columns - lf_lesser(column, columns));
    starts |= shifted(self->row_starts, self->pitch.value - column);
    starts <<= item - (uint32_t)(place - tile->lead);
    return (piece_scales){self->table +
                              (row * self->row_blocks.value + block) * (uint32_t)sizeof(lf_scale),
                          starts & lowest_bits((uint32_t)(tile->end - place))};
}
