/* Blocks that run along memory, of any length and in rows of any length.
 *
 * A block of threads takes a tile: some whole rows, or a unit of a long one. It stages the items,
 * and a team of threads finds each scale and puts it in a table. Then the threads take groups in
 * turn. Groups are aligned in memory, wherever the rows and the blocks start:
 *
 *     blocks      |    a    |    b    | c |    d    |    e    | f |
 *     groups   |  0    |   1   |   2   |   3   |   4   |   5   |   6   |
 *
 * Rows that follow each other in memory are one line of the stage. Others are a line each, with
 * gaps that keep the groups aligned. */
#pragma once

#include "ops/quantize/gpu/values.h"

typedef struct tile {
    lf_offsets at;
    int64_t block;
    int32_t columns, line_items;
    int32_t lead, end; /* the places of its first item, and after its last */
    uint32_t scales;
} tile;

LF_DEVICE tile tile_of(const lf_runs_arguments *self) {
    const lf_quantize_job *job = &self->job;
    uint32_t number = self->backwards ? lf_block_count(0) - 1 - lf_block_index() : lf_block_index();
    uint32_t band = lf_divide(number, &job->units.divisor);
    uint32_t in_row = number - band * job->units.divisor.value;
    uint32_t sheet = lf_divide(band, &job->bands.divisor);
    uint32_t blocks = lf_divide(in_row, &job->parts.divisor);
    int64_t row = (int64_t)(band - sheet * job->bands.divisor.value) * self->band_rows;
    unit first = unit_at(job, sheet, row, blocks * job->unit_blocks,
                         in_row - blocks * job->parts.divisor.value);
    uint32_t later_rows = (uint32_t)LF_MINIMUM(job->sheet.length - row, self->band_rows) - 1;
    int32_t columns = (int32_t)LF_MAXIMUM(first.items, 0), lead = first.at.of[LF_VALUES] & 7;
    int32_t items = (int32_t)(later_rows * self->pitch.value) + columns;
    return (tile){
        .at = first.at,
        .block = first.block,
        .columns = columns,
        .line_items = self->line.value == self->pitch.value ? columns : items,
        .lead = lead,
        .end = columns ? lead + items : 0,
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
    return (stretch){
        line, column, {LF_MAXIMUM(-column, 0), LF_MINIMUM(tile->line_items - column, count)}};
}

LF_DEVICE int64_t offset_of(const lf_runs_arguments *self, const tile *tile, stretch at,
                            int operand) {
    const lf_quantize_job *job = &self->job;
    int64_t stride = operand == LF_VALUES ? 1 : job->plan.along.strides[operand];
    return tile->at.of[operand] + at.line * job->sheet.strides[operand] + at.column * stride;
}

LF_DEVICE void stage_tile(const lf_runs_arguments *self, const tile *tile, chunk *stage) {
    const lf_quantize_plan *plan = &self->job.plan;
    uint32_t size = lf_item_size(plan->wide_type);
    int32_t each = chunk_items(plan->wide_type), thread = (int32_t)lf_thread_index();
    bool copies = size <= 4 && plan->along.strides[LF_WIDE] == 1;
    const char *start = plan->wide + (tile->at.of[LF_WIDE] - tile->lead) * size;
    int32_t chunks = (int32_t)((uint32_t)tile->end * staged_size(plan->wide_type) + 15) / CHUNK;
    if (copies && self->line.value != self->pitch.value && is_aligned(start, CHUNK) &&
        start >= plan->wide_low && start + chunks * CHUNK <= plan->wide_high) {
        LF_ROLLED
        for (int32_t i = thread; i < chunks; i += LF_BLOCK)
            lf_copy_async(stage + i, (const chunk *)start + i);
        return;
    }
    LF_ROLLED
    for (int32_t i = thread; i < chunks; i += LF_BLOCK) {
        stretch at = stretch_at(self, tile, i * each, each);
        const char *first = plan->wide + offset_of(self, tile, at, LF_WIDE) * size;
        if (copies && is_aligned(first, CHUNK) && first >= plan->wide_low &&
            first + CHUNK <= plan->wide_high) {
            lf_copy_async(stage + i, first);
        } else if (at.wanted.from < at.wanted.to) {
            chunk items;
            gather(plan->wide_type, 1, first, plan->along.strides[LF_WIDE], at.wanted, &items);
            stage[i] = items;
        }
    }
}

/* Mask i keeps the first i halves of words in a chunk. */
typedef chunk mask_table[9];

LF_DEVICE void fill_masks(chunk *masks) {
    uint32_t thread = lf_thread_index();
    if (thread < 9 * 8)
        ((uint16_t *)masks)[thread] = thread % 8 < thread / 8 ? 0xFFFF : 0;
}

/* One member's part of the peak of the staged items `within`. Teams start at different chunks, or
 * their blocks' strides would crowd the banks. */
LF_DEVICE uint32_t staged_peak(const lf_runs_arguments *self, const chunk *stage,
                               const chunk *masks, range within) {
    lf_type type = self->job.plan.wide_type;
    uint32_t teams = self->job.teams, thread = lf_thread_index();
    int32_t level = __builtin_ctz(teams), halves = (int32_t)staged_size(type) / 2;
    int32_t from = within.from * halves, to = within.to * halves;
    int32_t first = from >> 3, count = ((to + 7) >> 3) - first;
    int32_t turn = (int32_t)(thread & (teams - 1) & 7) * LF_MINIMUM(count, 8) >> 3;
    tally found = {};
    LF_ROLLED
    for (int32_t i = (int32_t)thread >> level; i < count; i += LF_BLOCK >> level) {
        int32_t place = first + (i + turn < count ? i + turn : i + turn - count);
        chunk items = stage[place];
        if (!self->regular) {
            LF_KEEP_BRANCH(0);
            items &= masks[LF_MINIMUM(to - 8 * place, 8)] & ~masks[LF_MAXIMUM(from - 8 * place, 0)];
        }
        tally_chunk(type, items, &found);
    }
    return tallied_peak(type, found, false);
}

typedef struct table_entry {
    int64_t row, block; /* as load_scale takes them */
    range places;
} table_entry;

LF_DEVICE table_entry entry_at(const lf_runs_arguments *self, const tile *tile, uint32_t number) {
    uint32_t row = lf_divide(number, &self->row_blocks);
    uint32_t block = number - row * self->row_blocks.value;
    int32_t start = tile->lead + (int32_t)(row * self->pitch.value);
    int32_t column = (int32_t)(block * self->block.value);
    int32_t end = LF_MINIMUM(column + (int32_t)self->block.value, tile->columns);
    return (table_entry){tile->at.of[LF_SCALES] + row * self->job.sheet.strides[LF_SCALES],
                         tile->block + block,
                         {start + column, start + end}};
}

LF_DEVICE sharing sharing_at(const lf_runs_arguments *self, const tile *tile, const lf_scale *table,
                             int32_t place, range wanted) {
    uint32_t item = (uint32_t)(place + wanted.from - tile->lead), block = self->block.value;
    uint32_t row = lf_divide(item, &self->pitch), column = item - row * self->pitch.value;
    uint32_t in_row = lf_divide(column, &self->block), columns = (uint32_t)tile->columns;
    sharing result = {table + row * self->row_blocks.value + in_row};
    uint32_t end = lf_lesser((in_row + 1) * block, columns);
    LF_ROLLED
    for (int32_t i = wanted.from + (int32_t)(end - column); i < wanted.to;
         i += (int32_t)(end - column)) {
        result.starts |= 1U << i;
        column = end == columns ? 0 : end;
        end = lf_lesser(column + block, columns);
    }
    return result;
}

LF_DEVICE void list_scales(sharing shared, lf_scale *scales) {
    LF_UNROLL
    for (int i = 0; i < LF_GROUP; i++) {
        if (i > 0 && shared.starts >> i & 1)
            shared.scale++;
        scales[i] = *shared.scale;
    }
}
