/* The entry point of cast: check, plan a map, and hand it to a back end. */
#include "core/error.h"
#include "core/options.h"
#include "ops/cast/cpu/run.h"
#include "ops/cast/entry.h"
#include "ops/cast/plan.h"

static uint64_t reference_item(const void *argument, const uint64_t *codes) {
    const lf_cast_job *job = argument;
    uint32_t random = job->rounding == LF_STOCHASTIC ? (uint32_t)codes[1] : 0;
    return lf_convert(job->to, job->from, codes[0],
                      lf_make_rule(job->rounding, job->saturate, random));
}

/* False for the common casts that no rounding can change. */
static bool may_round(lf_type to, lf_type from) {
    if (to == from || to == LF_BOOL || (lf_type_is_integer(to) && !lf_type_is_float(from)))
        return false;
    return to == LF_F64 ? lf_code_bits(from) == 64 : to != LF_F32 || !lf_fits_f32(from);
}

lf_status lf_cast_operands(lf_context *context, const lf_tensor *input_tensor,
                           const lf_tensor *output_tensor, const lf_cast_options *given) {
    lf_cast_options options;
    lf_view input, output;
    LF_TRY(lf_options_read(given, &options, sizeof options));
    LF_TRY(lf_context_view(context, input_tensor, "input", &input));
    LF_TRY(lf_context_view(context, output_tensor, "output", &output));
    LF_TRY(lf_view_check_shape(&output, &input));
    if (!lf_rounding_name(options.rounding))
        return LF_FAIL(LF_ERROR_ARGUMENT, "options->rounding is %d, which is not a rounding",
                       (int)options.rounding);
    lf_cast_job job = {lf_unpadded(output.type), lf_unpadded(input.type), options.rounding,
                       options.saturate != 0};
    if (!context->reference && !may_round(job.to, job.from))
        job.rounding = LF_NEAREST_EVEN;
    lf_map map;
    lf_map_random random = {options.seed, options.first_index};
    LF_TRY(
        lf_map_plan(&output, &input, 1, job.rounding == LF_STOCHASTIC ? &random : nullptr, &map));
    if (map.items == 0)
        return LF_OK;
    if (!lf_context_is_cpu(context))
        return lf_cast_gpu(context, &map, job);
    if (context->reference)
        return lf_map_reference(context, &map, reference_item, &job);
    return lf_cast_cpu(context, &map, job);
}

lf_status lf_cast(lf_context *context, const lf_tensor *input, const lf_tensor *output,
                  const lf_cast_options *options) {
    LF_TRY(lf_context_begin(context));
    return lf_cast_operands(context, input, output, options);
}
