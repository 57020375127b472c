/* The passes of a quantisation on the CPU. See job.h. */
#include "backend/cpu/pool.h"
#include "backend/cpu/stores.h"
#include "core/error.h"
#include "ops/quantize/cpu/job.h"
#include "ops/quantize/tuning.h"

#include <string.h>

LF_ISA_DECLARE(lf_quantize_kernels, lf_cpu_quantize_u32);

static lf_quantize_task task_for(const lf_context *context, const lf_quantize_plan *plan) {
    static const lf_quantize_kernels *const kernels[LF_ISA_COUNT] =
        LF_ISA_LIST(lf_cpu_quantize_u32);
    lf_isa isa = context->cpu.isa;
    int64_t items = plan->row_count * plan->along.length;
    int64_t written =
        items * lf_stored_bits(plan->dequantizes ? plan->wide_type : plan->value_type);
    return (lf_quantize_task){plan,
                              kernels[isa],
                              lf_map_kernels_for(isa),
                              lf_mover_for(isa),
                              isa,
                              .inverts = !plan->dequantizes && plan->scaling.type == LF_E8M0,
                              .prefetches =
                                  items * lf_item_size(plan->wide_type) >= LF_CACHED_BYTES,
                              .streams = lf_bypasses_cache(isa, written / 8)};
}

/* Zeros the tiles of scales that have any padding. */
static void pad_scales(const lf_quantize_plan *plan) {
    int64_t band = LF_TILE_ROWS * plan->padded_columns,
            tile = (int64_t)LF_TILE_ROWS * LF_TILE_COLUMNS;
    char *end = plan->scales + lf_tiled_bytes(plan);
    for (char *next = end; plan->padded_columns > plan->blocks && next > plan->scales; next -= band)
        memset(next - tile, 0, (size_t)tile);
    if (plan->row_count % LF_TILE_ROWS)
        memset(end - band, 0, (size_t)band);
}

static void store_tensor_scale(void *argument, int32_t) {
    const lf_quantize_task *task = argument;
    float peak = lf_decode(lf_staged_type(task->plan), *task->peaks);
    *task->plan->tensor_scale = lf_tensor_scale(lf_f32_bits(peak));
}

/* Finds the one peak of the whole input. */
static void find_peak(const lf_context *context, const lf_team *team, const lf_quantize_plan *plan,
                      bool for_tensor_scale, uint32_t *peak) {
    lf_quantize_plan whole = lf_whole_input(plan);
    lf_quantize_task task = task_for(context, &whole);
    lf_task_cut(&task, false);
    task.ignores_nan = for_tensor_scale;
    task.peaks = peak;
    *peak = 0;
    lf_team_run(team, task.tiles, lf_find_peaks, &task);
    if (for_tensor_scale) /* the pool sets the standard float mode */
        lf_pool_run(1, true, store_tensor_scale, &task);
}

lf_status lf_quantize_cpu(lf_context *context, const lf_quantize_plan *plan) {
    int64_t items = plan->row_count * plan->along.length, size = lf_item_size(plan->wide_type);
    if (items == 0)
        return lf_quantize_reference(context, plan);
    bool twice = plan->finds_scales && (plan->block > lf_longest_block(plan) ||
                                        (plan->per_tensor && plan->row_count > 1));
    int64_t peaks = twice && !plan->per_tensor ? plan->row_count * plan->blocks : 1;
    int64_t peak_bytes = peaks * (int64_t)sizeof(uint32_t);
    lf_quantize_task task = task_for(context, plan);
    lf_team team = lf_team_for(context, items * (size + LF_QUANTIZE_COST));
    int64_t own = lf_task_cut(&task, plan->finds_scales && !twice);
    int32_t asked;
    do { /* if the team shrinks, each has more of the peaks */
        asked = team.size;
        LF_TRY(lf_team_form(context, items * size, own, lf_divide_up(peak_bytes, asked), &team));
    } while (team.size != asked);
    if (context->dry_run)
        return LF_OK;
    uint32_t *shared = (uint32_t *)team.shared;
    if (plan->finds_tensor_scale)
        find_peak(context, &team, plan, true, shared);
    task.tensor_scale = plan->tensor_scale ? *plan->tensor_scale : 1;
    task.peaks = twice ? shared : nullptr;
    if (twice && plan->per_tensor) {
        find_peak(context, &team, plan, false, shared);
    } else if (twice) {
        memset(shared, 0, (size_t)peak_bytes);
        lf_team_run(&team, task.tiles, lf_find_peaks, &task);
    }
    if (plan->finds_scales && plan->padded_columns)
        pad_scales(plan);
    lf_team_run(&team, task.tiles, lf_convert_tiles, &task);
    return LF_OK;
}
