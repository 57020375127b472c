#include "ops/custom/pass.h"

#include "backend/cpu/pool.h"
#include "core/error.h"
#include "ops/common/cpu/team.h"

lf_status lf_custom_prepare(lf_context *context, lf_module *module, bool scans,
                            lf_custom_runner *runner) {
    const lf_custom_code *code = module->custom;
    *runner = (lf_custom_runner){context, code, scans ? code->scan_tile : code->reduce_tile};
    if (lf_context_is_cpu(context))
        return LF_OK;
    return lf_module_find(context, module, scans ? "lf_scan_tiles" : "lf_reduce_tiles",
                          &runner->kernel);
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
        queue->runner->run_tile(queue->job, tile);
}

lf_status lf_custom_run(const lf_custom_runner *runner, const lf_custom_pass *pass) {
    lf_context *context = runner->context;
    const lf_custom_job *job = &pass->job;
    if (!lf_context_is_cpu(context)) {
        const lf_signature *signature = runner->kernel.signature;
        return lf_launch_loaded(context, signature->name, runner->kernel.loaded,
                                (lf_grid){job->tiles, LF_CUSTOM_RUNS}, pass,
                                signature->argument_bytes);
    }
    lf_team team = lf_team_for(context, job->count * runner->code->item_bytes);
    if (!context->dry_run)
        lf_pool_run((int32_t)LF_MINIMUM(job->tiles, team.size), team.brief, take_tiles,
                    &(tile_queue){runner, job});
    return LF_OK;
}
