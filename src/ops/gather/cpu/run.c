/* Chooses the CPU's way for a plan. */
#include "core/error.h"
#include "core/type.h"
#include "ops/gather/cpu/job.h"

LF_ISA_DECLARE(lf_scatter_kernels, lf_scatter_combine_f32);
extern const lf_scatter_kernels lf_scatter_combine_f64_any, lf_scatter_combine_u32_any,
    lf_scatter_combine_u64_any;

static const lf_scatter_kernels *kernels_for(const lf_index_plan *plan, lf_isa isa) {
    static const lf_scatter_kernels *const of_f32[] = LF_ISA_LIST(lf_scatter_combine_f32);
    if (lf_is_float(plan->type))
        return plan->item_size == 8 ? &lf_scatter_combine_f64_any : of_f32[isa];
    return plan->item_size == 8 ? &lf_scatter_combine_u64_any : &lf_scatter_combine_u32_any;
}

/* A team may take a 64th of the bytes that it is told of, and the bound is 36 bytes an index. */
enum { TOLD_BYTES_PER_INDEX = 64 * 36, FREE_SCRATCH_BYTES = 2 << 20 };

static lf_status run_sheets(lf_context *context, const lf_index_plan *plan, lf_index_job *job,
                            lf_team team, lf_sheet_kernel *kernel) {
    lf_sheets_orient(plan, true, job);
    job->kernel = kernel;
    int64_t tasks = lf_sheets_cut(job, INT64_MAX, team.size);
    LF_TRY(lf_team_form(context, 0, 0, 0, &team));
    if (!context->dry_run)
        lf_team_run(&team, tasks, lf_sheets_work, job);
    return LF_OK;
}

/* Stores the identity in each item that an index names. */
static lf_status clear(lf_context *context, const lf_index_plan *given, lf_index_job job,
                       lf_team team) {
    lf_index_plan plan = *given;
    plan.list = (char *)&job.rule.identity;
    plan.along.strides[LF_LIST] = 0;
    for (int32_t i = 0; i < LF_MAX_RANK; i++)
        plan.lines.axes[i].strides[LF_LIST] = plan.slice.axes[i].strides[LF_LIST] = 0;
    return run_sheets(context, &plan, &job, team, lf_scatter_sheet);
}

lf_tally_layout lf_tally_lay_out(const lf_index_plan *plan, int64_t width) {
    int64_t entries = plan->length * width;
    lf_tally_layout at = {};
    lf_reserve(&at.bytes, entries * LF_MAXIMUM(plan->item_size, 4));
    at.counts = lf_reserve(&at.bytes, entries);
    at.stack_numbers = lf_reserve(&at.bytes, entries * (int64_t)sizeof(uint32_t));
    at.stacks = lf_reserve(&at.bytes, plan->along.length / LF_FOLD_TERMS * width *
                                          (int64_t)sizeof(lf_fold_stack));
    return at;
}

/* A float's sum, product or mean, where the output cannot hold all that is known of it. */
static lf_status fold(lf_context *context, const lf_index_plan *plan, lf_index_job *job,
                      lf_team team, const lf_scatter_kernels *kernels) {
    int64_t steps = plan->along.length, indices = steps * plan->line_count;
    lf_sheets_orient(plan, false, job);
    job->kernel = kernels->tally;
    if (lf_index_row_of(plan, 1).bytes >= LF_WIDE_ROW_BYTES ||
        steps / LF_FOLD_TERMS > INT32_MAX / LF_TALLY_WIDTH ||
        plan->length > LF_TALLIES_PER_INDEX * steps + LF_FEW_TALLIES)
        return lf_scatter_by_runs(context, job, team, kernels);
    int64_t tasks = lf_sheets_cut(job, LF_TALLY_WIDTH, team.size);
    int64_t used = lf_tally_lay_out(plan, job->along_inner ? 1 : job->inner_block).bytes;
    if (used > TOLD_BYTES_PER_INDEX / 64 * indices + FREE_SCRATCH_BYTES)
        return lf_scatter_by_runs(context, job, team, kernels);
    team.size = (int32_t)LF_MINIMUM(tasks, team.size);
    LF_TRY(lf_team_form(context, TOLD_BYTES_PER_INDEX * LF_MINIMUM(indices, 1LL << 48), used, 0,
                        &team));
    if (!context->dry_run)
        lf_team_run(&team, tasks, lf_sheets_work, job);
    return LF_OK;
}

static lf_status reduce(lf_context *context, const lf_index_plan *plan, lf_index_job *job,
                        lf_team team) {
    bool floats = lf_is_float(plan->type);
    const lf_scatter_kernels *kernels = kernels_for(plan, context->cpu.isa);
    job->rule = lf_index_rule_of(plan);
    if (floats && job->rule.op != LF_MAX &&
        (plan->op == LF_MEAN || plan->item_size < 4 || plan->along.length > LF_FOLD_TERMS))
        return fold(context, plan, job, team, kernels);
    if (plan->replace)
        LF_TRY(clear(context, plan, *job, team));
    return run_sheets(context, plan, job, team, kernels->in_place);
}

lf_status lf_index_cpu(lf_context *context, const lf_index_plan *plan) {
    bool sound = true;
    lf_index_job job = {.sound = &sound};
    int64_t row_bytes = lf_index_row_of(plan, 1).bytes;
    int64_t rows =
        plan->line_count * plan->along.length * plan->slice_items / (row_bytes / plan->item_size);
    lf_team team = lf_team_for(context, rows * (2 * row_bytes + LF_INDEX_COST));
    if (plan->kind == LF_SCATTER_REDUCE)
        LF_TRY(reduce(context, plan, &job, team));
    else
        LF_TRY(run_sheets(context, plan, &job, team,
                          plan->kind == LF_GATHER ? lf_gather_sheet : lf_scatter_sheet));
    return sound || plan->lenient ? LF_OK : lf_index_explain(plan);
}
