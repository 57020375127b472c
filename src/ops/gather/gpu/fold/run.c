/* Plans and queues a scatter by sorting: see arguments.h. */
#include "backend/held_scratch.h"
#include "backend/launch.h"
#include "core/error.h"
#include "core/type.h"
#include "ops/common/parts.h"
#include "ops/gather/gpu/fold/arguments.h"
#include "ops/gather/gpu/paths.h"
#include "ops/gather/sorting.h"

static const char *const kernel_names[] = {"fold_items", "fold_rows", "fold_upper", "fold_tally"};
static lf_module modules[2][2] = {
    {{"fold_runs_u32", kernel_names}, {"fold_runs_u64", kernel_names}},
    {{"fold_runs_f32", kernel_names}, {"fold_runs_f64", kernel_names}}};
static lf_module keys_module = {"fold_keys_prepare_u32",
                                (const char *const[]){"fold_keys", "fold_extents"}};

lf_module *lf_fold_module(lf_type type) {
    return &modules[lf_is_float(type)][lf_item_size(type) == 8];
}

/* Tiles have from `least` to `most` keys, and each takes `blocks` blocks. Returns how many in all.
 */
static int64_t plan_tiles(const lf_processor *processor, int64_t most, int64_t least,
                          int64_t blocks, lf_fold_arguments *job) {
    int64_t length = job->keys.length;
    int64_t busy = (int64_t)processor->info.units * LF_SWEEP_BLOCKS_PER_UNIT;
    int64_t tile = LF_MINIMUM(LF_MAXIMUM(length * job->line_count * blocks / busy, least), most);
    int64_t lines = LF_MINIMUM(LF_MAXIMUM(tile / length, 1), LF_FOLD_TILE_LINES);
    int64_t tiles_per_line = lf_divide_up(length, tile);
    int64_t tiles = lf_divide_up(job->line_count, lines) * tiles_per_line;
    job->tile = (uint32_t)(length <= tile ? lines * length : tile);
    job->line = lf_clamped_divisor(length);
    job->tiles_per_line = lf_clamped_divisor(tiles_per_line);
    job->minor = lf_clamped_divisor(job->pieces ? blocks : tiles);
    return tiles * blocks;
}

/* Returns the number of blocks. Only rows have pieces. */
static int64_t plan_blocks(const lf_processor *processor, const lf_index_plan *plan,
                           lf_fold_arguments *job) {
    const lf_axis *row = &plan->slice.axes[plan->slice.count - 1];
    bool apart = lf_spacing(plan->step) < lf_spacing(row->strides[LF_TABLE]) &&
                 plan->along.length * plan->line_count >= LF_LEAST_ITEM_KEYS;
    if (apart || job->carried)
        return plan_tiles(processor, LF_FOLD_SEEN - LF_FOLD_TERMS, LF_FOLD_ROW_TILE,
                          plan->slice_items, job);
    uint32_t vector_bytes = lf_fold_piece_items(plan->item_size, true) * plan->item_size;
    job->vectors = lf_index_row_of(plan, vector_bytes).unit == vector_bytes;
    uint32_t items = lf_fold_piece_items(plan->item_size, job->vectors);
    job->pieces = lf_divide_up(row->length, items);
    job->list_hop = job->pieces * row->strides[LF_LIST];
    job->table_hop = job->pieces * row->strides[LF_TABLE];
    int64_t groups = lf_divide_up(job->pieces, LF_BLOCK), width = lf_divide_up(job->pieces, groups);
    job->width = lf_clamped_divisor(width);
    job->groups = lf_clamped_divisor(groups);
    int64_t most = LF_FOLD_TILE_BYTES / (width * items * plan->item_size);
    return plan_tiles(processor, LF_MINIMUM(most, LF_FOLD_ROW_TILE), LF_BLOCK / width,
                      plan->slice_items / row->length * groups, job);
}

static lf_status make_keys(lf_context *context, const lf_index_plan *given,
                           const lf_fold_keys *keys) {
    lf_keys_arguments job = {*keys};
    lf_index_plan plan = *given;
    int64_t stride = keys->wide ? 8 : 4;
    plan.slice = (lf_axes){1, {{1}}};
    plan.table = keys->given;
    for (int32_t i = plan.lines.count; i >= 0; i--) {
        lf_axis *axis = i == plan.lines.count ? &plan.along : &plan.lines.axes[i];
        axis->strides[LF_LIST] = axis->strides[LF_INDICES];
        axis->strides[LF_TABLE] = stride;
        stride *= axis->length;
    }
    LF_TRY(lf_index_source_from(context, &plan, &job.source));
    if (keys->disorder)
        LF_TRY(lf_zero(context, keys->disorder, sizeof *keys->disorder));
    lf_sweep_wish wish = {2 * LF_KEYS_BATCH};
    lf_grid grid = {lf_sweep_plan(context->processor, &plan, wish, &job.sweep), LF_BLOCK};
    return lf_launch(context, &keys_module, LF_FOLD_KEYS, grid, &job, sizeof job);
}

static lf_status run(lf_context *context, const lf_index_plan *plan, lf_fold_arguments *job) {
    const lf_fold_keys *keys = &job->keys;
    lf_module *module = lf_fold_module(job->rule.type);
    lf_grid grid = {plan_blocks(context->processor, plan, job), LF_BLOCK};
    LF_TRY(make_keys(context, plan, keys));
    LF_TRY(lf_index_sort(context, plan,
                         &(lf_index_sorting){keys->given, keys->sorted, (char *)job->cargo,
                                             keys->disorder, keys->wide, job->carried}));
    if (keys->cells)
        LF_TRY(lf_launch(context, &keys_module, LF_FOLD_EXTENTS,
                         (lf_grid){lf_divide_up(keys->cells, LF_BLOCK), LF_BLOCK}, keys,
                         sizeof *keys));
    LF_TRY(lf_launch(context, module, job->pieces ? LF_FOLD_ROWS : LF_FOLD_ITEMS, grid, job,
                     sizeof *job));
    grid.blocks = lf_divide_up(keys->cells * job->slice_items, LF_BLOCK);
    for (job->level = 1; (keys->length - 1) >> job->level * LF_FOLD_LEVELS > 0; job->level++)
        LF_TRY(lf_launch(context, module, LF_FOLD_UPPER, grid, job, sizeof *job));
    return LF_OK;
}

lf_status lf_gpu_fold(lf_context *context, const lf_index_plan *plan) {
    int64_t length = plan->along.length, count = length * plan->line_count, used = 0;
    lf_fold_arguments job = {
        {.count = plan->count, .length = length, .wide = plan->length > UINT32_MAX},
        plan->list,
        .table = plan->table,
        .length = plan->length,
        .step = plan->step,
        .list_step = plan->along.strides[LF_LIST],
        .line_count = plan->line_count,
        .slice_items = plan->slice_items,
        .rule = lf_index_rule_of(plan),
        .carried = plan->slice_items == 1,
        .lines = plan->lines,
        .slice = plan->slice};
    lf_fold_keys *keys = &job.keys;
    job.cargo_size = job.carried ? plan->item_size : lf_index_step_size(plan);
    keys->cells_per_line = length > LF_FOLD_TERMS ? lf_divide_up(length, LF_FOLD_TERMS) : 0;
    keys->cells = keys->cells_per_line * plan->line_count;
    int64_t disorder = lf_set_aside(&used, sizeof *keys->disorder);
    int64_t unsorted = lf_set_aside(&used, count * (keys->wide ? 8 : 4));
    int64_t sorted = lf_set_aside(&used, count * (keys->wide ? 8 : 4));
    int64_t cargo = lf_set_aside(&used, count * job.cargo_size);
    int64_t extents = lf_set_aside(&used, keys->cells * (int64_t)sizeof *keys->extents);
    int64_t partials =
        lf_set_aside(&used, 2 * keys->cells * plan->slice_items * LF_MAXIMUM(plan->item_size, 4));
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(context, (size_t)used, &held));
    char *memory = held.memory;
    if (plan->count.offsets || (plan->line_count == 1 && length > LF_ORDER_CHECK_ITEMS))
        keys->disorder = (int64_t *)(memory + disorder);
    keys->given = memory + unsorted;
    keys->sorted = memory + sorted;
    keys->extents = (lf_fold_extent *)(memory + extents);
    job.cargo = memory + cargo;
    job.partials = memory + partials;
    lf_status status = run(context, plan, &job);
    lf_scratch_let_go(context, &held);
    return status;
}
