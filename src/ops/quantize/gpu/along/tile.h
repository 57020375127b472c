/* Where the tiles of runs.h lie, and how they get to the stage. Device code. */
#pragma once

#include "ops/quantize/gpu/along/piece.h"

/* One thread works this out, and the others read what they need of it from shared memory. */
typedef struct tile {
    lf_offsets at; /* of its first item; the scales' is its sheet's */
    int64_t row;   /* its first, in the sheet */
    int64_t block; /* its first, in the row */
    uint32_t part; /* of that block */
    int32_t line_items;

    alignas(16) int32_t lead;
    int32_t end; /* the places of its first item, and after its last */
    int32_t columns;
    uint32_t scales;

    alignas(16) const char *start; /* of place 0, if all chunks are copied from there on */
    uint32_t chunks;

    int64_t values;      /* the byte of place 0, if the tile is plain */
    int64_t first_scale; /* its offset, if they are dense */
    uint32_t doubt;      /* whether a quotient may not be finite */
} tile;

LF_DEVICE bool spans(const lf_quantize_plan *plan, const char *first, uint32_t bytes) {
    return first >= plan->wide_low && first + bytes <= plan->wide_high;
}

LF_DEVICE tile tile_of(const lf_runs_arguments *self) {
    const lf_quantize_job *job = &self->job;
    uint32_t number = self->backwards ? lf_block_count(0) - 1 - lf_block_index() : lf_block_index();
    uint32_t band = lf_divide(number, &job->units.divisor);
    uint32_t in_row = number - band * job->units.divisor.value;
    uint32_t sheet = lf_divide(band, &job->bands.divisor);
    uint32_t blocks = lf_divide(in_row, &job->parts.divisor);
    int64_t row = (int64_t)((uint64_t)(band - sheet * job->bands.divisor.value) * self->band_rows);
    uint32_t part = in_row - blocks * job->parts.divisor.value;
    unit first = unit_at(job, sheet, row, (int64_t)blocks * (uint32_t)job->unit_blocks, part);
    uint32_t later_rows = (uint32_t)LF_MINIMUM(job->sheet.length - row, self->band_rows) - 1;
    int32_t columns = (int32_t)LF_MAXIMUM(first.items, 0);
    int32_t lead = first.at.of[LF_VALUES] & (LF_PIECE - 1);
    int32_t items = (int32_t)(later_rows * self->pitch.value) + columns;
    first.at.of[LF_SCALES] -= row * job->sheet.strides[LF_SCALES];
    const lf_quantize_plan *plan = &job->plan;
    uint32_t size = lf_item_size(plan->wide_type), end = columns ? (uint32_t)(lead + items) : 0;
    uint32_t bytes = (end + LF_PIECE - 1) / LF_PIECE * LF_PIECE * staged_size(plan->wide_type);
    const char *start = plan->wide + (first.at.of[LF_WIDE] - lead) * size;
    bool straight = self->copies && self->line.value != self->pitch.value &&
                    is_aligned(start, CHUNK) && spans(plan, start, bytes);
    return (tile){
        .start = straight ? start : nullptr,
        .chunks = bytes / CHUNK,
        .values = ((first.at.of[LF_VALUES] - lead) >> 3) * job->bits,
        .first_scale = first.at.of[LF_SCALES] + row * plan->blocks + first.block,
        .doubt = !plan->finds_scales,
        .at = first.at,
        .row = row,
        .part = part,
        .block = first.block,
        .columns = columns,
        .line_items = self->line.value == self->pitch.value ? columns : items,
        .lead = lead,
        .end = (int32_t)end,
        .scales = later_rows * self->row_blocks.value +
                  lf_divide((uint32_t)columns + self->block.value - 1, &self->block),
    };
}

/* Some neighbouring places of the stage. */
typedef struct stretch {
    uint32_t line;
    int32_t column; /* negative if it starts before the line */
    range wanted;
} stretch;

LF_DEVICE stretch stretch_at(const lf_runs_arguments *self, const tile *tile, int32_t place,
                             int32_t count) {
    int32_t item = place - tile->lead;
    uint32_t line = lf_divide((uint32_t)LF_MAXIMUM(item + count - 1, 0), &self->line);
    int32_t column = item - (int32_t)(line * self->line.value);
    int32_t left = LF_MINIMUM(tile->line_items - column, tile->end - place);
    return (stretch){line, column, {LF_MAXIMUM(-column, 0), LF_MINIMUM(left, count)}};
}

LF_DEVICE int64_t offset_of(const lf_runs_arguments *self, const tile *tile, stretch at,
                            int operand) {
    const lf_quantize_job *job = &self->job;
    int64_t stride = operand == LF_VALUES ? 1 : job->plan.along.strides[operand];
    return tile->at.of[operand] + at.line * job->sheet.strides[operand] + at.column * stride;
}

LF_DEVICE chunk *staged_chunk(uint32_t number) {
    return (chunk *)lf_shared_memory() + (number + number / LF_STAGE_LINE);
}

enum { STAGE_STEP = LF_BLOCK + LF_BLOCK / LF_STAGE_LINE };

LF_DEVICE void copy_tile(const tile *tile) {
    enum { AT_ONCE = 4 };
    uint32_t thread = lf_thread_index(), chunks = tile->chunks;
    const chunk *source = (const chunk *)tile->start + thread;
    chunk *target = staged_chunk(thread);
    LF_ROLLED
    for (int32_t left = (int32_t)(chunks - thread); left > 0; left -= AT_ONCE * LF_BLOCK) {
        LF_UNROLL
        for (int32_t i = 0; i < AT_ONCE; i++, source += LF_BLOCK, target += STAGE_STEP)
            if (i * LF_BLOCK < left)
                lf_copy_async(target, source);
    }
}

/* Fills whole pieces. A place with no item of the tile's gets a neighbour's, or 0. */
LF_DEVICE void stage_tile(const lf_runs_arguments *self, const tile *tile) {
    if (tile->start)
        return copy_tile(tile);
    const lf_quantize_plan *plan = &self->job.plan;
    int32_t each = chunk_items(plan->wide_type);
    LF_ROLLED
    for (uint32_t i = lf_thread_index(); i < tile->chunks; i += LF_BLOCK) {
        stretch at = stretch_at(self, tile, (int32_t)i * each, each);
        const char *first =
            plan->wide + offset_of(self, tile, at, LF_WIDE) * lf_item_size(plan->wide_type);
        bool wanted = at.wanted.from < at.wanted.to;
        chunk items = {};
        if (wanted && self->copies && is_aligned(first, CHUNK) && spans(plan, first, CHUNK)) {
            lf_copy_async(staged_chunk(i), first);
            continue;
        }
        if (wanted)
            gather(plan->wide_type, 1, first, plan->along.strides[LF_WIDE], at.wanted, &items);
        *staged_chunk(i) = items;
    }
}
