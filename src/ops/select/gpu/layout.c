/* Lays out a compaction's tiles: their length, their shared memory, and how their items move. */
#include "ops/select/gpu/arguments.h"
#include "ops/select/gpu/tuning.h"

enum { MOST_SLICES = 1 << 20 };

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

static void add_staging(lf_compact_arguments *self, lf_source input, uint32_t offset) {
    self->stagings[self->staging_count++] = (lf_staging){
        input.data, input.stride, (uint32_t)input.size, offset, input.stride == input.size};
}

/* The bytes of shared memory that an item takes. */
typedef struct footprint {
    int64_t sources[LF_SOURCES];
    int64_t front;    /* the masks; and the list, which covers them */
    int64_t second;   /* a packed second part */
    uint32_t width;   /* see lf_compact_layout */
    int64_t unstaged; /* the widest item that moves from global memory */
} footprint;

static bool packs(const footprint *each) { return each->width == 1 || each->width == 2; }

static uint32_t plain_width(const lf_compaction *plan, int64_t keys, int64_t values) {
    int64_t width = keys + values > 0 ? LF_MAXIMUM(keys, values) : 4;
    bool both = keys > 0 && values > 0, numbers = plan->places.to.size + plan->lengths.size > 0;
    if ((both && keys != values) || plan->places.rank > 1 || plan->inverse.size > 0)
        return 0;
    return width <= 2 && (both || numbers || plan->test_count > 1) ? 0 : (uint32_t)width;
}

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
        each.front += lf_mask_of(plan, i)->data != nullptr;
    int64_t keys = each.sources[LF_FROM_KEYS], values = each.sources[LF_FROM_VALUES];
    each.width = each.unstaged == 0 ? plain_width(plan, keys, values) : 0;
    if (!packs(&each))
        each.front = LF_MAXIMUM(each.front, sizeof(uint16_t));
    else if (plan->move_count > 0 && plan->moves[plan->move_count - 1].part > 0)
        each.second = keys + values;
    return each;
}

/* Tiles are as large as shared memory allows, unless that would leave the device idle. */
static uint32_t choose_tile(const lf_processor *processor, int64_t length, const footprint *each) {
    int64_t staged = each->sources[LF_FROM_KEYS] + each->sources[LF_FROM_VALUES];
    int64_t step = packs(each) ? LF_WARPS * LF_PACKED_BYTES / each->width : LF_WARP_ITEMS;
    int64_t bytes = packs(each) ? LF_PACKING_TILE_BYTES : LF_LISTING_TILE_BYTES;
    int64_t most = bytes / (staged + each->front + each->second);
    if (!packs(each))
        most = LF_MINIMUM(most, LF_WARPS * LF_WARP_ITEMS);
    if (each->unstaged > 0)
        most = LF_MINIMUM(most, LF_MOST_SLICE_BYTES / each->unstaged);
    most = LF_MAXIMUM(most / step, 1) * step;
    int64_t few = LF_MINIMUM(processor->info.units, LF_RESIDENT_BLOCKS);
    int64_t blocks = length <= few * most ? few : LF_TILES_PER_UNIT * processor->info.units;
    return (uint32_t)LF_MINIMUM(most, LF_MAXIMUM(lf_divide_up(length, blocks * step), 1) * step);
}

/* Returns the bytes of shared memory. The keys' staging is the first. */
static int32_t lay_out_stages(lf_compact_arguments *self, const footprint *each) {
    const lf_compaction *plan = &self->plan;
    uint32_t masks = sizeof(lf_tile_notes), items = self->tile_items;
    uint32_t used =
        (uint32_t)lf_round_up(masks + each->front * items + LF_STAGE_CHUNK, LF_CACHE_LINE);
    for (int i = 0; i < LF_SOURCES; i++) {
        if (each->sources[i] > 0)
            add_staging(self, plan->sources[i], self->source_stages[i] = used);
        used += (uint32_t)each->sources[i] * items;
    }
    for (uint32_t i = 0; i < LF_MASKS; i++) {
        const lf_flags *mask = lf_mask_of(plan, i);
        if (!mask->data)
            continue;
        if (!mask->bits)
            add_staging(self, (lf_source){mask->data, mask->stride, 1}, masks);
        self->bitmaps |= (uint32_t)mask->bits << i;
        self->mask_stages[i] = masks;
        masks += items;
    }
    self->second_stage = each->second > 0 ? used : 0;
    return (int32_t)(used + each->second * items + LF_STAGE_CHUNK);
}

static bool is_aligned(const lf_staging *input, uint32_t skipped) {
    return ((uintptr_t)input->data - (uintptr_t)skipped * input->size) % LF_STAGE_CHUNK == 0;
}

/* The items to leave out of the first tile, so that the most bytes come in aligned chunks. */
static uint32_t choose_skipped(const lf_compact_arguments *self) {
    uint32_t best = 0, best_bytes = 0, all_bytes = 0;
    for (uint32_t skipped = 0; skipped < LF_STAGE_CHUNK && (skipped == 0 || best_bytes < all_bytes);
         skipped++) {
        uint32_t bytes = all_bytes = 0;
        for (const lf_staging *input = self->stagings; input < self->stagings + self->staging_count;
             input++) {
            uint32_t size = input->dense ? input->size : 0;
            all_bytes += size;
            bytes += is_aligned(input, skipped) ? size : 0;
        }
        if (bytes > best_bytes)
            best = skipped, best_bytes = bytes;
    }
    return self->plan.length > self->tile_items ? best : 0;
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

static uint32_t count_quick_stagings(const lf_compact_arguments *self) {
    uint32_t count = 0;
    for (; count < LF_MINIMUM(self->staging_count, LF_QUICK_STAGINGS); count++) {
        const lf_staging *input = &self->stagings[count];
        if (!input->dense || !is_aligned(input, self->skipped))
            break;
    }
    return count;
}

lf_compact_layout lf_compact_lay_out(const lf_processor *processor, lf_compact_arguments *self) {
    footprint each = measure(&self->plan);
    self->tile_items = choose_tile(processor, self->plan.length, &each);
    int32_t shared_bytes = lay_out_stages(self, &each);
    plan_routes(self, processor, &each);
    self->skipped = choose_skipped(self);
    self->quick_stagings = count_quick_stagings(self);
    return (lf_compact_layout){each.width, shared_bytes};
}
