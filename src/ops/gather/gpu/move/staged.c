/* Plans and queues the kernels that hold lines in shared memory: see staged.h and winners.h. */
#include "backend/launch.h"
#include "core/error.h"
#include "ops/gather/gpu/move/arguments.h"
#include "ops/gather/gpu/paths.h"

/* Stages the table in wider units, where its rows allow. */
static void widen_stage(lf_staged_arguments *job) {
    lf_gpu_sheets *sheets = &job->sheets;
    lf_face *face = &sheets->table;
    const lf_axis *inner = face->along_inner ? &sheets->along : &sheets->across;
    int64_t length = face->along_inner ? sheets->length : inner->length;
    uint64_t steps = (uint64_t)((length | face->inner.value) * job->size | face->leaps[LF_TABLE]) |
                     sheets->origins[LF_TABLE] | LF_WORD_BYTES;
    for (int32_t i = 0; i < sheets->others.count; i++)
        steps |= (uint64_t)sheets->others.axes[i].strides[LF_TABLE];
    job->stage_unit =
        face->hops[LF_TABLE] == (int32_t)job->size ? (uint32_t)(steps & -steps) : job->size;
    if (job->stage_unit > job->size) {
        face->inner = lf_divisor_for(face->inner.value * job->size / job->stage_unit);
        face->hops[LF_TABLE] = (int32_t)job->stage_unit;
    }
}

/* The lines of a sheet, near those wished for: whole sectors, where lines lie side by side. */
static int64_t choose_width(int64_t size, const lf_gpu_sheets *sheets, int64_t wished) {
    int64_t least =
        sheets->table.along_inner && sheets->list.along_inner ? 1 : LF_SECTOR_BYTES / size;
    return LF_MINIMUM(LF_MAXIMUM(wished - wished % least, least), sheets->across.length);
}

/* Tries boxes of falling width, each walked along either axis, for the fewest batches. */
static void plan_stroll(lf_staged_arguments *job) {
    const lf_face *face = &job->sheets.list;
    lf_stroll *way = &job->stroll;
    int64_t inner = face->inner.value,
            outer = (int64_t)job->sheets.steps * job->sheets.width / inner;
    int64_t fewest = INT64_MAX;
    for (int64_t most = LF_STAGED_THREADS; most >= LF_WARP; most /= 2)
        for (int walks_inner = 0; walks_inner < 2; walks_inner++) {
            int64_t width = LF_MINIMUM(most, inner), height = LF_STAGED_THREADS / width;
            int64_t batches = lf_divide_up(inner, width * (walks_inner ? LF_MOST_CELLS : 1)) *
                              lf_divide_up(outer, height * (walks_inner ? 1 : LF_MOST_CELLS));
            if (batches >= fewest)
                continue;
            fewest = batches;
            way->inner.value = way->spacings[!walks_inner] = (uint32_t)width;
            way->spacings[walks_inner] = (uint32_t)height;
            way->walks_inner = walks_inner;
        }
    way->inner = lf_divisor_for(way->inner.value);
    way->walks_along = way->walks_inner == face->along_inner;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++) {
        way->strides[!way->walks_inner][operand] = (uint32_t)face->hops[operand];
        way->strides[way->walks_inner][operand] = (uint32_t)face->leaps[operand];
        way->hops[operand] = way->strides[0][operand] * way->spacings[0];
    }
}

/* No blocks, unless short lines are each read so often that shared memory should hold them. */
static lf_grid plan_stage(const lf_processor *processor, const lf_index_plan *plan,
                          lf_staged_arguments *job) {
    lf_gpu_sheets *sheets = &job->sheets;
    int64_t steps = plan->along.length, line_bytes = plan->length * job->size;
    int64_t lines = plan->line_count * plan->slice_items;
    if (line_bytes < (lines > 1 ? LF_LEAST_STAGED_BYTES : LF_LEAST_STAGED_ALONE) ||
        line_bytes > processor->shared_bytes || steps * LF_STAGED_PER_INDEX < plan->length ||
        steps * lines < (int64_t)processor->info.units * LF_STAGED_ITEMS_PER_UNIT)
        return (lf_grid){};
    lf_gpu_sheets_orient(plan, sheets);
    if (sheets->across.strides[LF_INDICES] == 0 && !sheets->table.along_inner)
        return (lf_grid){};
    int64_t width = choose_width(job->size, sheets, LF_STAGE_BYTES / line_bytes);
    int64_t busy = (int64_t)processor->info.units * LF_STAGED_BLOCKS_PER_UNIT;
    int64_t parts =
        LF_MINIMUM(lf_divide_up(busy * width, lines), lf_divide_up(steps, 2 * plan->length));
    int64_t part = LF_MINIMUM(lf_divide_up(steps, parts), LF_MOST_STAGED_ITEMS / width);
    part = part < steps ? lf_round_up(part, LF_WARP) : part;
    int64_t spacing = sheets->table.along_inner ? plan->step : sheets->across.strides[LF_TABLE];
    if (width * line_bytes > processor->shared_bytes || part * width < LF_LEAST_STAGED_ITEMS ||
        lf_magnitude(spacing) != job->size)
        return (lf_grid){};
    int64_t blocks = lf_gpu_sheets_cut(plan, part, width, sheets);
    widen_stage(job);
    return (lf_grid){2 * blocks < processor->info.units ? 0 : blocks, LF_STAGED_THREADS,
                     (int32_t)(width * line_bytes)};
}

lf_status lf_gpu_stage_table(lf_context *context, const lf_index_plan *plan, uint32_t unit,
                             bool winners, bool *taken) {
    lf_staged_arguments job = {.fill = plan->fill, .size = unit, .winners = winners};
    lf_grid grid = plan_stage(context->processor, plan, &job);
    if (grid.blocks == 0)
        return LF_OK;
    *taken = true;
    plan_stroll(&job);
    LF_TRY(lf_index_source_from(context, plan, &job.source));
    return lf_launch(context, &lf_move_module, LF_MOVE_STAGED, grid, &job, sizeof job);
}

lf_status lf_gpu_stage_winners(lf_context *context, const lf_index_plan *plan, bool *taken) {
    const lf_processor *processor = context->processor;
    lf_staged_arguments job = {.size = plan->item_size};
    lf_gpu_sheets *sheets = &job.sheets;
    int64_t steps = plan->along.length, line_bytes = plan->length * (int64_t)sizeof(uint32_t);
    if (plan->slice_items > 1 || plan->length == 0 || line_bytes > processor->shared_bytes ||
        plan->length > LF_WINNERS_PER_INDEX * steps + LF_STAGED_THREADS)
        return LF_OK;
    lf_gpu_sheets_orient(plan, sheets);
    int64_t fitting = LF_MINIMUM(LF_STAGE_BYTES / line_bytes, 2 * LF_STAGED_ALONE_ITEMS / steps);
    int64_t width =
        choose_width(job.size, sheets,
                     LF_MINIMUM(fitting, lf_divide_up(plan->line_count, processor->info.units)));
    width = LF_MINIMUM(width, processor->shared_bytes / line_bytes);
    if (width * steps > LF_MOST_STAGED_ITEMS)
        return LF_OK;
    int64_t blocks = lf_gpu_sheets_cut(plan, steps, width, sheets);
    bool few = 2 * blocks<processor->info.units, many = blocks> lf_busy_blocks(processor);
    *taken = blocks > 0 && !(few && width * steps > LF_STAGED_ALONE_ITEMS) &&
             !(many && width * steps < LF_LEAST_STAGED_ITEMS);
    if (!*taken)
        return LF_OK;
    plan_stroll(&job);
    LF_TRY(lf_index_source_from(context, plan, &job.source));
    lf_grid grid = {blocks, LF_STAGED_THREADS, (int32_t)(width * line_bytes)};
    return lf_launch(context, &lf_move_module, LF_MOVE_WINNERS, grid, &job, sizeof job);
}
