/* How a block begins and ends its tile: see quads.h. Device code. */
#pragma once

#include "ops/map/gpu/stage.h"

/* What a kernel's inputs may be, as constants. */
typedef struct map_inputs {
    int count;      /* at most */
    uint32_t sizes; /* the sum of their possible sizes in bytes, where a packed item counts as 1 */
    bool random;    /* whether random words may follow them all */
} map_inputs;

typedef struct map_block {
    uint32_t quads;
    uint32_t first_random; /* the low half of its index */
    bool direct;
    char *target;  /* of this thread's first quad; in global memory if `direct` */
    uint32_t step; /* from there to its next */
    int32_t left;  /* the quads from its first on, or 0 if it has none to write */
} map_block;

/* Four threads make three words of 6-bit items. */
LF_DEVICE uint32_t bytes_before(uint32_t number, uint32_t bits) {
    return bits == 6 ? (number - number / 4) * 4 : number * bits / 2;
}

/* A tile that is written as one run. */
LF_DEVICE void aim(map_block *block, char *first, uint32_t bits) {
    block->target = first + bytes_before(lf_thread_index(), bits);
    block->step = LF_BLOCK * bits / 2;
    block->left = (int32_t)(block->quads - lf_thread_index());
}

LF_DEVICE void aim_at_rows(const lf_map_arguments *self, tile own, char *first, map_block *block) {
    auto rows = &self->boxes.rows;
    uint32_t width = 1U << rows->shift, column = lf_thread_index() & (width - 1);
    width -= (own.last[0] ? rows->lacks[0] : 0) + (own.last[1] ? rows->lacks[1] : 0);
    block->target = first + (lf_thread_index() >> rows->shift) * rows->stride +
                    bytes_before(column, self->stages[LF_MAP_OUTPUT].bits);
    block->step = rows->step;
    block->left = column < width ? (int32_t)(block->quads - lf_thread_index()) : 0;
}

/* The usual tile needs next to no arithmetic. */
LF_DEVICE map_block begin_plain(const lf_map_arguments *self, map_inputs inputs) {
    uint32_t items = self->tile_items, index = lf_block_index();
    map_block block = {items / LF_QUAD, .direct = true};
    LF_UNROLL
    for (int i = LF_MAP_INPUT; i <= inputs.count; i++) {
        uint32_t bytes = self->stages[i].plain_bytes;
        if (i == LF_MAP_INPUT || bytes)
            load_plain(stage_of(self, i), self->stages[i].first + (uint64_t)index * bytes, bytes);
    }
    if (inputs.random)
        block.first_random = (uint32_t)self->stages[inputs.count + 1].start + index * items;
    const lf_map_stage *output = &self->stages[LF_MAP_OUTPUT];
    aim(&block, output->first + (uint64_t)index * output->plain_bytes, output->bits);
    return block;
}

LF_DEVICE map_block begin_box(const lf_map_arguments *self, map_inputs inputs) {
    const lf_map_stage *output = &self->stages[LF_MAP_OUTPUT];
    tile own = own_tile(self);
    map_block block = {};
    LF_ROLLED
    for (int i = LF_MAP_INPUT; i < (inputs.count == 1 ? 2 : self->operand_count); i++)
        load_tile(self, i, inputs.sizes, own);
    int random = inputs.count + 1;
    if (inputs.random && random < self->operand_count) {
        if (self->stages[random].way == LF_MAP_SINGLES)
            load_singles(self, random, true, own);
        else
            block.first_random = (uint32_t)self->stages[random].start +
                                 (uint32_t)tile_offset(self, random, own) - own.phase;
    }
    char *first = tile_address(self, LF_MAP_OUTPUT, own);
    if (self->boxes.rows.direct) {
        block.quads = own.end / LF_QUAD;
        block.direct = true;
        aim_at_rows(self, own, first, &block);
    } else {
        block.quads = (own.end + 15) / 16 * 4;
        block.direct = output->way == LF_MAP_RUN && own.phase == 0 && own.end % 16 == 0;
        aim(&block, block.direct ? first : stage_of(self, LF_MAP_OUTPUT), output->bits);
    }
    return block;
}

LF_DEVICE map_block map_begin(const lf_map_arguments *self, map_inputs inputs) {
    lf_await_earlier_kernels();
    return lf_block_index() < self->plain_tiles ? begin_plain(self, inputs)
                                                : begin_box(self, inputs);
}

LF_DEVICE void map_wait(void) {
    lf_copy_wait();
    lf_block_barrier();
}

LF_DEVICE void map_end(const lf_map_arguments *self, map_block block) {
    if (block.direct)
        return;
    lf_block_barrier();
    store_tile(self);
}
