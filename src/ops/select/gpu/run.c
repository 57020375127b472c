/* Lays out a compaction's tiles, and queues its kernel. */
#include "backend/launch.h"
#include "core/error.h"
#include "ops/common/gpu/header.h"
#include "ops/select/gpu/arguments.h"
#include "ops/select/gpu/tuning.h"

#include <inttypes.h>

enum { COMPACT, CLEAR };
enum { MOST_SLICES = 1 << 20 };

static lf_module module = {"select_tiles_u32", (const char *const[]){"compact", "compact_clear"}};

/* The largest power of two up to a chunk that divides every size and address among these bits. */
static uint32_t unit_of(uint64_t bits) { return 1U << __builtin_ctzll(bits | LF_STAGE_CHUNK); }

static uint64_t source_bits(const lf_source *source) {
    return (uintptr_t)source->data | (uint64_t)(source->stride | source->size);
}

static uint32_t move_unit(const lf_compaction *plan, const lf_move *move) {
    return unit_of(source_bits(&plan->sources[move->from]) | (uintptr_t)move->to.data |
                   (uint64_t)move->to.stride);
}

static bool goes_by_stage(const lf_compaction *plan, const lf_move *move) {
    return move->to.size <= 8 && move_unit(plan, move) == move->to.size &&
           move->to.stride == move->to.size;
}

static void add_staging(lf_compact_arguments *self, const uint8_t *data, int64_t stride,
                        int64_t size, uint32_t offset) {
    self->stagings[self->staging_count++] =
        (lf_staging){data, stride, (uint32_t)size, offset,
                     stride == size && (uintptr_t)data % LF_STAGE_CHUNK == 0};
}

static const lf_flags *byte_mask(const lf_compaction *plan, uint32_t number) {
    const lf_flags *mask = number < LF_MOST_TESTS ? &plan->tests[number].flags : &plan->valid;
    return mask->data && !mask->bits ? mask : nullptr;
}

/* The bytes of shared memory that an item takes. */
typedef struct footprint {
    int64_t sources[LF_SOURCES], masks, list;
    int64_t unstaged; /* the widest item that moves from global memory */
} footprint;

static footprint measure(const lf_compaction *plan) {
    footprint each = {{plan->sources[LF_FROM_KEYS].size}};
    if (plan->inverse.size > 0)
        each.sources[LF_FROM_VALUES] = plan->sources[LF_FROM_VALUES].size;
    for (const lf_move *move = plan->moves; move < plan->moves + plan->move_count; move++)
        if (goes_by_stage(plan, move))
            each.sources[move->from] = move->to.size;
        else
            each.unstaged = LF_MAXIMUM(each.unstaged, move->to.size);
    for (uint32_t i = 0; i < LF_MASKS; i++)
        each.masks += byte_mask(plan, i) != nullptr;
    each.list = LF_MAXIMUM(each.masks, sizeof(uint16_t));
    return each;
}

/* Tiles are as large as shared memory allows, unless that would leave the device idle. */
static uint32_t choose_tile(const lf_processor *processor, int64_t length, const footprint *each) {
    int64_t bytes = each->sources[LF_FROM_KEYS] + each->sources[LF_FROM_VALUES] + each->list;
    int64_t warps = LF_MINIMUM(LF_COMPACT_TILE_BYTES / (bytes * LF_WARP_ITEMS), LF_WARPS);
    if (each->unstaged > 0)
        warps = LF_MINIMUM(warps, LF_MOST_SLICE_BYTES / LF_WARP_ITEMS / each->unstaged);
    int64_t few = LF_MINIMUM(processor->info.units, LF_RESIDENT_BLOCKS);
    int64_t blocks = length <= few * warps * LF_WARP_ITEMS ? few : 2 * processor->info.units;
    warps = LF_MINIMUM(warps, LF_MAXIMUM(lf_divide_up(length, blocks * LF_WARP_ITEMS), 1));
    return (uint32_t)LF_MAXIMUM(warps, 1) * LF_WARP_ITEMS;
}

/* Returns the bytes of shared memory. The keys' staging is the first. */
static int32_t lay_out_stages(lf_compact_arguments *self, const footprint *each) {
    const lf_compaction *plan = &self->plan;
    uint32_t used = sizeof(lf_tile_notes), masks = used;
    used += (uint32_t)each->list * self->tile_items + LF_STAGE_CHUNK;
    used = (uint32_t)lf_round_up(used, LF_CACHE_LINE);
    for (int i = 0; i < LF_SOURCES; i++) {
        const lf_source *source = &plan->sources[i];
        if (each->sources[i] == 0)
            continue;
        add_staging(self, source->data, source->stride, source->size,
                    self->source_stages[i] = used);
        used += (uint32_t)source->size * self->tile_items;
    }
    for (uint32_t i = 0; i < LF_MASKS; i++) {
        const lf_flags *mask = byte_mask(plan, i);
        if (!mask)
            continue;
        add_staging(self, mask->data, mask->stride, 1, self->mask_stages[i] = masks);
        masks += self->tile_items;
    }
    return (int32_t)used;
}

static void plan_routes(lf_compact_arguments *self, const lf_processor *processor,
                        const footprint *each) {
    const lf_compaction *plan = &self->plan;
    int64_t slice = plan->length * each->unstaged / lf_busy_blocks(processor);
    slice = LF_MINIMUM(LF_MAXIMUM(slice, LF_LEAST_SLICE_BYTES), LF_MOST_SLICE_BYTES);
    int64_t slices = LF_MINIMUM(plan->length, self->tile_items) * each->unstaged / slice;
    self->slices = lf_divisor_for((uint32_t)LF_MINIMUM(LF_MAXIMUM(slices, 1), MOST_SLICES));
    self->listed_parts = plan->places.to.size > 0 || plan->lengths.size > 0;
    for (uint32_t i = 0; i < plan->move_count; i++) {
        const lf_move *move = &plan->moves[i];
        uint32_t unit = move_unit(plan, move);
        self->listed_parts |= 1U << move->part;
        if (goes_by_stage(plan, move)) {
            self->routes[i] = (lf_route){self->source_stages[move->from], unit};
            continue;
        }
        int64_t units = move->to.size / unit, step = (int64_t)self->slices.value * LF_BLOCK;
        self->routes[i] =
            (lf_route){0, unit, lf_divisor_for((uint32_t)LF_MINIMUM(units, 1LL << 31)),
                       (uint32_t)(step / units), step % units * unit};
    }
}

static lf_status prepare_board(lf_context *context, lf_compact_arguments *self, int64_t tiles) {
    lf_count_board *board = &self->board;
    uint32_t words = 0;
    board->entry_words = self->plan.test_count > 1 || self->plan.lengths.size > 0 ? 2 : 1;
    for (int64_t entries = tiles; entries > 1; entries = lf_divide_up(entries, LF_WARP)) {
        if (board->levels == LF_BOARD_LEVELS)
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "the input needs %" PRId64 " tiles, and a GPU takes 2^25", tiles);
        board->starts[board->levels++] = words;
        words += (uint32_t)lf_round_up(entries * board->entry_words, LF_CACHE_LINE / 8);
    }
    self->alternating = words <= LF_HEADER_SLOT_WORDS;
    self->resident =
        (int64_t)self->blocks <= LF_MINIMUM(context->processor->info.units, LF_RESIDENT_BLOCKS);
    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, self->alternating ? 0 : words * sizeof(uint64_t), &scratch));
    lf_scratch_header *header = scratch.header;
    self->tickets = &header->tickets;
    board->words = self->alternating ? header->slots[0] : scratch.body;
    if (self->alternating)
        return LF_OK;
    return lf_launch(context, &module, CLEAR,
                     (lf_grid){lf_divide_up(words, LF_CLEARED_WORDS), LF_BLOCK},
                     &(lf_clear_arguments){board->words, words}, sizeof(lf_clear_arguments));
}

lf_status lf_compact_gpu(lf_context *context, const lf_compaction *plan) {
    const lf_processor *processor = context->processor;
    footprint each = measure(plan);
    lf_compact_arguments self = {*plan, choose_tile(processor, plan->length, &each),
                                 .resident = true};
    int32_t shared_bytes = lay_out_stages(&self, &each);
    plan_routes(&self, processor, &each);
    int64_t read = each.sources[LF_FROM_KEYS] + each.sources[LF_FROM_VALUES] + each.masks;
    self.ahead = (uint32_t)(processor->info.units * LF_COMPACT_AHEAD_BYTES / LF_MAXIMUM(read, 1)) &
                 -(uint32_t)LF_CACHE_LINE;
    int64_t tiles = LF_MAXIMUM(lf_divide_up(plan->length, self.tile_items), 1);
    lf_grid grid = {tiles * self.slices.value, LF_BLOCK, shared_bytes};
    self.blocks = (uint32_t)grid.blocks;
    LF_TRY(lf_context_fault_word(context, &self.fault));
    if (tiles > 1)
        LF_TRY(prepare_board(context, &self, tiles));
    return lf_launch(context, &module, COMPACT, grid, &self, sizeof self);
}
