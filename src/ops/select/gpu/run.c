/* Gives a compaction its board, and queues its kernel. */
#include "backend/launch.h"
#include "core/error.h"
#include "ops/common/gpu/header.h"
#include "ops/select/gpu/arguments.h"
#include "ops/select/gpu/tuning.h"

#include <inttypes.h>

enum { LINE_WORDS = LF_CACHE_LINE / sizeof(uint64_t) };

static const char *const kernel_names[] = {"compact"};

/* By width. */
static lf_module modules[] = {
    [0] = {"select_any_u32", kernel_names},   [1] = {"select_plain_u8", kernel_names},
    [2] = {"select_plain_u16", kernel_names}, [4] = {"select_plain_u32", kernel_names},
    [8] = {"select_plain_u64", kernel_names},
};

/* Looks at a cache line hold up the additions to it. So where there are many tiles, they wait a
 * little before they look, and each entry that they share has a line of its own. */
static lf_status prepare_board(lf_context *context, lf_compact_arguments *self, int64_t tiles) {
    lf_count_board *board = &self->board;
    uint32_t words = 0,
             entry_words = self->plan.test_count > 1 || self->plan.lengths.size > 0 ? 2 : 1;
    bool busy = tiles >= LF_BUSY_BOARD_TILES;
    board->nap = busy ? LF_BOARD_NAP : 0;
    for (int64_t entries = tiles; entries > 1; entries = lf_divide_up(entries, LF_WARP)) {
        if (board->levels == LF_BOARD_LEVELS)
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "the input needs %" PRId64 " tiles, and a GPU takes 2^25", tiles);
        uint32_t step = board->steps[board->levels] =
            busy && board->levels > 0 ? LINE_WORDS : entry_words;
        board->starts[board->levels++] = words;
        words += (uint32_t)lf_round_up(entries * step, LINE_WORDS);
    }
    self->alternating = words <= LF_HEADER_SLOT_WORDS;
    self->resident =
        (int64_t)self->blocks <= LF_MINIMUM(context->processor->info.units, LF_RESIDENT_BLOCKS);
    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, self->alternating ? 0 : words * sizeof(uint64_t), &scratch));
    lf_scratch_header *header = scratch.header;
    self->tickets = &header->tickets;
    board->words = self->alternating ? header->slots[0] : scratch.body;
    self->cleared = self->alternating ? 0 : words;
    return LF_OK;
}

lf_status lf_compact_gpu(lf_context *context, const lf_compaction *plan) {
    lf_compact_arguments self = {*plan, .resident = true};
    lf_compact_layout layout = lf_compact_lay_out(context->processor, &self);
    lf_module *module = &modules[layout.width];
    int64_t tiles = LF_MAXIMUM(lf_divide_up(plan->length + self.skipped, self.tile_items), 1);
    lf_grid grid = {tiles * self.slices.value, LF_BLOCK, layout.shared_bytes};
    self.blocks = (uint32_t)grid.blocks;
    LF_TRY(lf_context_fault_word(context, &self.fault));
    if (tiles > 1)
        LF_TRY(prepare_board(context, &self, tiles));
    if (self.cleared > 0)
        LF_TRY(lf_launch(context, module, 0,
                         (lf_grid){lf_divide_up(self.cleared, LF_BLOCK), LF_BLOCK}, &self,
                         sizeof self));
    self.cleared = 0;
    return lf_launch(context, module, 0, grid, &self, sizeof self);
}
