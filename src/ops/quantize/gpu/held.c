/* Cuts rows into the pieces of held.h. */
#include "ops/quantize/gpu/job.h"
#include "ops/quantize/tuning.h"

/* Whether every piece of an operand is whole, and can be moved by words of `bytes`. */
static bool has_aligned_pieces(const lf_quantize_job *job, int operand, const char *data,
                               int64_t bits, int64_t bytes) {
    return job->plan.along.strides[operand] == 1 && job->plan.along.length % LF_HELD == 0 &&
           (uintptr_t)data % (uintptr_t)bytes == 0 &&
           lf_row_strides(job, operand) * bits % (8 * bytes) == 0;
}

static bool has_short_steps(const lf_quantize_plan *plan, int operand) {
    return plan->along.strides[operand] >= 0 && plan->along.strides[operand] < INT32_MAX / 8;
}

static bool fits_held(const lf_quantize_job *job, bool along) {
    const lf_quantize_plan *plan = &job->plan;
    if (plan->along.strides[LF_VALUES] != 1) {
        if (along || !lf_is_side_by_side(job) || !has_short_steps(plan, LF_VALUES))
            return false;
    } else if (!has_aligned_pieces(job, LF_VALUES, plan->values, job->bits,
                                   job->bits == 6 ? 8 : LF_WIDEST_ACCESS)) {
        return false;
    }
    return along ? has_aligned_pieces(job, LF_WIDE, plan->wide, lf_stored_bits(plan->wide_type),
                                      LF_WIDEST_ACCESS)
                 : has_short_steps(plan, LF_WIDE);
}

/* Cuts rows into units of one piece, or of one block whose scale a team finds. */
static bool cut_held(lf_held_arguments *arguments) {
    lf_quantize_job *job = &arguments->job;
    const lf_quantize_plan *plan = &job->plan;
    int64_t parts = lf_divide_up(plan->block, LF_HELD);
    bool paired = plan->block == LF_HELD / 2, teamed = plan->finds_scales;
    if (!paired && plan->block % LF_HELD != 0 && plan->blocks > 1)
        return false;
    bool fills_team = parts <= LF_BLOCK && (parts & (parts - 1)) == 0;
    if (teamed && (arguments->along ? !fills_team : parts > LF_PIECE_TEAM))
        return false;
    lf_quantize_job_cut(job, paired ? 2 : 1, teamed ? 1 : parts,
                        teamed ? parts * LF_HELD : LF_HELD);
    job->units = lf_count_of(lf_divide_up(plan->along.length, job->unit_items));
    job->total = plan->row_count * job->units.value;
    arguments->team_level = (uint32_t)(lf_log2_up(LF_BLOCK) - (teamed ? lf_log2_up(parts) : 0));
    job->teams = 1U << arguments->team_level;
    return job->total < INT32_MAX - LF_BLOCK;
}

bool lf_plan_held(const lf_quantize_plan *plan, lf_held_arguments *arguments) {
    if (plan->rounding != LF_NEAREST_EVEN || plan->wide_type == LF_F64 || plan->rows.count > 2)
        return false;
    lf_quantize_job *job = &arguments->job;
    bool along = arguments->along = lf_runs_along_memory(plan);
    lf_quantize_job_start(plan, job);
    if (!fits_held(job, along) || !cut_held(arguments))
        return false;
    lf_axis unit = {};
    for (int operand = LF_WIDE; operand <= LF_VALUES; operand++)
        unit.strides[operand] = job->unit_items * plan->along.strides[operand];
    arguments->lengths[!along] = job->units.divisor;
    arguments->lengths[along] = job->bands.divisor;
    arguments->steps[!along] = unit;
    arguments->steps[along] = job->sheet;
    arguments->steps[2] = plan->rows.axes[0]; /* or the sheet's own axis, and then one step */
    arguments->last_items =
        (uint32_t)(plan->along.length - (job->units.value - 1) * job->unit_items);
    arguments->pads = plan->finds_scales && lf_tiled_bytes(plan) > plan->row_count * plan->blocks;
    return true;
}
