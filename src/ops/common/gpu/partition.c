#include "ops/common/gpu/partition.h"

#include "core/arithmetic.h"
#include "core/error.h"
#include "ops/common/gpu/box.h"
#include "ops/common/gpu/cutter.h"
#include "ops/common/gpu/header.h"
#include "ops/common/gpu/tuning.h"

enum { LARGEST_CAPACITY = LF_LONG_MARK / 2 };

static void size_blocks(const lf_processor *processor, int32_t item_bytes, int64_t keys,
                        lf_partition *self) {
    int32_t unit = 1 << self->unit_levels;
    int32_t bytes =
        LF_MINIMUM(LF_MAXIMUM(LF_SEGMENT_STAGE_ITEMS * item_bytes, LF_SEGMENT_STAGE_BYTES),
                   processor->shared_bytes - LF_KERNEL_BYTES);
    int64_t fitting = LF_MINIMUM(bytes / item_bytes, LARGEST_CAPACITY);
    int64_t share = keys / lf_busy_blocks(processor);
    int64_t span = LF_MINIMUM(fitting - unit, share) / unit * unit;
    self->span = (int32_t)LF_MAXIMUM(span, unit);
    self->capacity = self->span + unit;
    self->blocks = lf_divide_up(keys, self->span);
    self->long_tiles = 2 * LF_CHUNK;
    self->long_capacity = self->capacity / LF_SHORT_SEGMENT + 2;
    self->details = self->long_tiles + self->long_capacity * (int32_t)sizeof(lf_long_tile);
    self->lists = self->details + self->capacity / LF_SEGMENT_SLOTS * (int32_t)sizeof(uint32_t);
    self->end = (int32_t)lf_round_up(
        self->lists + 2 * self->capacity / LF_SEGMENT_SLOTS * (int32_t)sizeof(uint16_t), LF_CHUNK);
    self->search_blocks = (uint32_t)lf_divide_up(self->blocks + 1, LF_BLOCK);
    self->check_blocks =
        (uint32_t)lf_divide_up(self->segments.count, LF_BLOCK * LF_CHECKS_PER_THREAD);
}

lf_status lf_partition_prepare(lf_context *context, const lf_segments *segments, int64_t keys,
                               lf_partition_needs needs, lf_partition *partition, void **memory) {
    *partition = (lf_partition){.segments = *segments, .unit_levels = needs.unit_levels};
    size_blocks(context->processor, needs.item_bytes, keys, partition);
    size_t boundary_bytes = (size_t)(partition->blocks + 1) * sizeof(lf_boundary);

    size_t mark_bytes = (size_t)(segments->count + 1) * sizeof *partition->marks;
    lf_scratch scratch;
    LF_TRY(lf_context_fault_word(context, &partition->fault));
    LF_TRY(lf_scratch_get(context,
                          boundary_bytes + sizeof(lf_partition_flags) + needs.zeroed_bytes +
                              needs.other_bytes + mark_bytes,
                          &scratch));
    partition->boundaries = scratch.body;
    partition->flags = (void *)((char *)scratch.body + boundary_bytes);
    *memory = partition->zeroed = (void *)(partition->flags + 1);
    partition->marks = (uint16_t *)((char *)*memory + needs.zeroed_bytes + needs.other_bytes);
    partition->zeroed_words = (int64_t)(needs.zeroed_bytes / sizeof(uint64_t));
    partition->arrivals = ((lf_scratch_header *)scratch.header)->arrivals;
    return LF_OK;
}

lf_status lf_partition_start(lf_context *context, const lf_segments *segments,
                             lf_partition_needs needs, lf_module *module, int kernel,
                             lf_partition *partition, void **memory) {
    LF_TRY(lf_partition_prepare(context, segments, segments->items + segments->count, needs,
                                partition, memory));
    lf_grid grid = {(int64_t)partition->search_blocks + partition->check_blocks, LF_BLOCK};
    return lf_launch(context, module, kernel, grid, partition, sizeof *partition);
}
