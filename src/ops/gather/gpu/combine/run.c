/* Plans and queues a scatter by atomics. */
#include "backend/launch.h"
#include "core/error.h"
#include "core/type.h"
#include "ops/gather/gpu/combine/arguments.h"
#include "ops/gather/gpu/paths.h"

static const char *const kernel_names[] = {"scatter_combine", "scatter_reset"};
static lf_module modules[] = {{"scatter_combine_u32", kernel_names},
                              {"scatter_combine_u64", kernel_names}};

static lf_status launch(lf_context *context, const lf_index_plan *plan, lf_combine_mode mode,
                        lf_index_rule rule) {
    lf_combine_arguments job = {.mode = mode, .on_terms = rule.op, .flip = rule.flip};
    int64_t slot_bytes = plan->item_size + sizeof(uint32_t);
    int64_t most_slots = lf_power_within(LF_CACHE_BYTES / slot_bytes);
    lf_sweep_wish wish = {plan->length > most_slots && plan->line_count * plan->slice_items > 1
                              ? LF_COMBINE_SHORT_STEPS
                              : LF_COMBINE_STEPS,
                          .most_lines = LF_MAXIMUM(most_slots / LF_MAXIMUM(plan->length, 1), 1)};
    LF_TRY(lf_index_source_from(context, plan, &job.source));
    int64_t blocks = lf_sweep_plan(context->processor, plan, wish, &job.sweep);
    job.slot_bits = (uint32_t)lf_log2_up(LF_MINIMUM(most_slots, job.sweep.steps * LF_BLOCK));
    lf_grid grid = {blocks, LF_BLOCK, (int32_t)slot_bytes << job.slot_bits};
    return lf_launch(context, &modules[plan->item_size == 8], LF_COMBINE, grid, &job, sizeof job);
}

bool lf_gpu_can_combine(const lf_index_plan *plan) {
    bool orders = plan->op == LF_MIN || plan->op == LF_MAX;
    return plan->item_size >= 4 && (lf_is_float(plan->type) ? orders : plan->op != LF_PROD);
}

lf_status lf_gpu_combine(lf_context *context, const lf_index_plan *plan) {
    lf_index_rule rule = lf_index_rule_of(plan);
    bool floats = lf_is_float(plan->type);
    if (plan->replace)
        LF_TRY(launch(context, plan, LF_COMBINE_CLEAR,
                      (lf_index_rule){LF_MAX, .flip = rule.identity}));
    if (floats)
        rule.flip = rule.flip ? UINT64_MAX : 0;
    return launch(context, plan, floats ? LF_COMBINE_FLOATS : LF_COMBINE_INTEGERS, rule);
}

lf_status lf_gpu_find_winners(lf_context *context, const lf_index_plan *plan) {
    lf_reset_arguments reset = {
        plan->table, lf_divide_up(plan->length * plan->line_count * plan->item_size, 16)};
    lf_grid grid = {lf_divide_up(reset.words, LF_BLOCK * LF_RESET_WORDS), LF_BLOCK};
    LF_TRY(lf_launch(context, modules, LF_COMBINE_RESET, grid, &reset, sizeof reset));
    uint64_t sign = 1ULL << (8 * plan->item_size - 1);
    return launch(context, plan, LF_COMBINE_WINNERS, (lf_index_rule){LF_MAX, .flip = sign});
}
