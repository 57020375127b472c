/* Plans and queues a scatter by sorting: see arguments.h. */
#include "backend/held_scratch.h"
#include "backend/launch.h"
#include "core/error.h"
#include "core/type.h"
#include "ops/gather/gpu/fold/arguments.h"
#include "ops/gather/gpu/paths.h"
#include "ops/gather/sorting.h"

static const char *const kernel_names[] = {"fold_chunks", "fold_upper", "fold_tally"};
static lf_module modules[2][2] = {
    {{"fold_runs_u32", kernel_names}, {"fold_runs_u64", kernel_names}},
    {{"fold_runs_f32", kernel_names}, {"fold_runs_f64", kernel_names}}};
static lf_module keys_module = {"fold_keys_prepare_u32",
                                (const char *const[]){"fold_keys", "fold_extents"}};

lf_module *lf_fold_module(lf_type type) {
    return &modules[lf_is_float(type)][lf_item_size(type) == 8];
}

static lf_divisor divisor_of(int64_t value) {
    return lf_divisor_for((uint32_t)LF_MINIMUM(value, 1LL << 31));
}

static void plan_pieces(lf_index_plan *plan, lf_fold_arguments *job) {
    lf_index_row row = lf_index_row_of(plan, 16);
    job->terms = lf_index_terms_of(plan);
    job->mean = plan->kind == LF_SCATTER_REDUCE && plan->op == LF_MEAN;
    job->replace = plan->kind == LF_SCATTER || plan->replace;
    job->type = lf_index_term_type(plan);
    uint32_t items = lf_fold_piece_items(plan->item_size), bytes = items * plan->item_size;
    job->piece_items = row.unit >= bytes ? items : 1;
    if (job->piece_items > 1)
        lf_index_cut_row(plan, row.bytes / bytes, bytes);
    job->pieces = plan->slice_items;
    job->slice = plan->slice;
    job->carried = job->pieces * job->piece_items == 1;
    job->by_chunks = lf_spacing(plan->step) <
                     lf_spacing(plan->slice.axes[plan->slice.count - 1].strides[LF_TABLE]);
    job->by_chunks &= job->pieces > 1;
}

/* Returns the number of blocks. */
static int64_t plan_tiles(const lf_processor *processor, const lf_index_plan *plan,
                          lf_fold_arguments *job) {
    int64_t length = plan->along.length, piece_bytes = job->piece_items * plan->item_size;
    int64_t widest = job->by_chunks ? LF_FOLD_ACROSS : LF_BLOCK;
    int64_t groups = lf_divide_up(job->pieces, widest), width = lf_divide_up(job->pieces, groups);
    int64_t busy = (int64_t)processor->info.units * LF_SWEEP_BLOCKS_PER_UNIT;
    int64_t tile = LF_MINIMUM(LF_FOLD_TILE_BYTES / (width * piece_bytes), LF_FOLD_TILE);
    tile =
        LF_MINIMUM(tile, LF_MAXIMUM(length * plan->line_count * groups / busy, LF_BLOCK / width));
    int64_t lines = LF_MAXIMUM(tile / length, 1), tiles_per_line = lf_divide_up(length, tile);
    job->tile = (uint32_t)(length <= tile ? lines * length : tile);
    job->line = divisor_of(length);
    job->tiles_per_line = divisor_of(tiles_per_line);
    job->width = divisor_of(width);
    job->groups = divisor_of(groups);
    return lf_divide_up(plan->line_count, lines) * tiles_per_line * groups;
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
    lf_module *module = lf_fold_module(job->type);
    lf_grid grid = {plan_tiles(context->processor, plan, job), LF_BLOCK};
    LF_TRY(make_keys(context, plan, keys));
    LF_TRY(lf_index_sort(context, plan,
                         &(lf_index_sorting){keys->given, keys->sorted, (char *)job->cargo,
                                             keys->disorder, keys->wide, job->carried}));
    if (keys->cells)
        LF_TRY(lf_launch(context, &keys_module, LF_FOLD_EXTENTS,
                         (lf_grid){lf_divide_up(keys->cells, LF_BLOCK), LF_BLOCK}, keys,
                         sizeof *keys));
    LF_TRY(lf_launch(context, module, LF_FOLD_CHUNKS, grid, job, sizeof *job));
    grid.blocks = lf_divide_up(keys->cells * job->pieces * job->piece_items, LF_BLOCK);
    for (job->level = 1; (keys->length - 1) >> job->level * LF_FOLD_LEVELS > 0; job->level++)
        LF_TRY(lf_launch(context, module, LF_FOLD_UPPER, grid, job, sizeof *job));
    return LF_OK;
}

static int64_t set_aside(int64_t *used, int64_t bytes) {
    int64_t offset = *used;
    *used += lf_round_up(bytes, 256);
    return offset;
}

lf_status lf_gpu_fold(lf_context *context, const lf_index_plan *given) {
    lf_index_plan plan = *given;
    int64_t length = plan.along.length, count = length * plan.line_count, used = 0;
    lf_fold_arguments job = {
        {.count = plan.count, .length = length, .wide = plan.length > UINT32_MAX},
        plan.list,
        .table = plan.table,
        .length = plan.length,
        .step = plan.step,
        .list_step = plan.along.strides[LF_LIST],
        .line_count = plan.line_count,
        .lines = plan.lines};
    lf_fold_keys *keys = &job.keys;
    plan_pieces(&plan, &job);
    job.cargo_size = job.carried ? plan.item_size : lf_index_step_size(&plan);
    keys->cells_per_line = length > LF_FOLD_TERMS ? lf_divide_up(length, LF_FOLD_TERMS) : 0;
    keys->cells = keys->cells_per_line * plan.line_count;
    int64_t disorder = set_aside(&used, sizeof *keys->disorder);
    int64_t unsorted = set_aside(&used, count * (keys->wide ? 8 : 4));
    int64_t sorted = set_aside(&used, count * (keys->wide ? 8 : 4));
    int64_t cargo = set_aside(&used, count * job.cargo_size);
    int64_t extents = set_aside(&used, keys->cells * (int64_t)sizeof *keys->extents);
    int64_t partials =
        set_aside(&used, 2 * keys->cells * given->slice_items * LF_MAXIMUM(plan.item_size, 4));
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(context, (size_t)used, &held));
    char *memory = held.memory;
    if (plan.count.offsets || (plan.line_count == 1 && length > LF_ORDER_CHECK_ITEMS))
        keys->disorder = (int64_t *)(memory + disorder);
    keys->given = memory + unsorted;
    keys->sorted = memory + sorted;
    keys->extents = (lf_fold_extent *)(memory + extents);
    job.cargo = memory + cargo;
    job.partials = memory + partials;
    lf_status status = run(context, &plan, &job);
    lf_scratch_let_go(context, &held);
    return status;
}
