#include "ops/custom/pass.h"

#include "backend/cpu/pool.h"
#include "core/error.h"
#include "ops/common/cpu/team.h"

lf_status lf_custom_prepare(lf_context *context, lf_module *module, lf_custom_step step,
                            lf_custom_runner *runner) {
    static const char *const kernels[LF_CUSTOM_STEPS] = {
        [LF_CUSTOM_REDUCE] = "lf_reduce_tiles", [LF_CUSTOM_SCAN] = "lf_scan_tiles",
        [LF_CUSTOM_SELECT] = "lf_select_tiles", [LF_CUSTOM_SORT] = "lf_sort_tiles",
        [LF_CUSTOM_MERGE] = "lf_merge_tiles",   [LF_CUSTOM_SPLIT] = "lf_split_tiles"};
    *runner = (lf_custom_runner){context, module->custom, step};
    if (lf_context_is_cpu(context))
        return LF_OK;
    return lf_module_find(context, module, kernels[step], &runner->kernel);
}

uint32_t lf_custom_tiles(const lf_custom_code *code, int64_t count) {
    return (uint32_t)LF_MAXIMUM(lf_divide_up(count, code->tile_items), 1);
}

typedef struct tile_queue {
    const lf_custom_runner *runner;
    const lf_custom_job *job;
    uint32_t next;
} tile_queue;

/* Tiles start in order, so those that one waits for are in other threads' hands. */
static void take_tiles(void *argument, int32_t) {
    tile_queue *queue = argument;
    for (uint32_t tile;
         (tile = __atomic_fetch_add(&queue->next, 1, __ATOMIC_RELAXED)) < queue->job->tiles;)
        queue->runner->code->steps[queue->runner->step](queue->job, tile);
}

lf_status lf_custom_run(const lf_custom_runner *runner, const lf_custom_pass *pass) {
    lf_context *context = runner->context;
    const lf_custom_job *job = &pass->job;
    if (!lf_context_is_cpu(context)) {
        const lf_signature *signature = runner->kernel.signature;
        int64_t each = runner->step == LF_CUSTOM_SPLIT ? LF_CUSTOM_RUNS : 1; /* a block's tiles */
        return lf_launch_loaded(context, signature->name, runner->kernel.loaded,
                                (lf_grid){lf_divide_up(job->tiles, each), LF_CUSTOM_RUNS}, pass,
                                signature->argument_bytes);
    }
    lf_team team = lf_team_for(context, job->count * runner->code->item_bytes);
    if (!context->dry_run)
        lf_pool_run((int32_t)LF_MINIMUM(job->tiles, team.size), team.brief, take_tiles,
                    &(tile_queue){runner, job});
    return LF_OK;
}
