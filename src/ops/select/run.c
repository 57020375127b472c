/* Runs a checked call. An input whose items are not evenly spaced is first copied to scratch, and
 * parts that share an output are first counted. */
#include "ops/select/call.h"

#include "backend/context.h"
#include "backend/held_scratch.h"
#include "core/error.h"
#include "ops/cast/entry.h"

#include <inttypes.h>

enum { COPY_ALIGNMENT = 256 };

bool lf_lies_in_line(const lf_view *view, int32_t rank, int64_t *stride) {
    int64_t next = lf_stored_bits(view->type) / 8;
    bool chosen = false;
    *stride = next;
    for (int32_t axis = view->rank - 1; axis >= 0; axis--) {
        if (view->shape[axis] == 1)
            continue;
        if (axis < rank && !chosen)
            next = *stride = view->strides[axis], chosen = true;
        if (view->strides[axis] != next)
            return false;
        next *= view->shape[axis];
        *stride = chosen ? *stride : next;
    }
    return true;
}

lf_status lf_copy_dense(lf_context *context, const lf_view *view, void *dense, bool back) {
    static const lf_type types[] = {LF_U8, LF_U16, LF_U32, LF_U64};
    int64_t steps[LF_MAX_RANK];
    for (int32_t axis = 0; axis < view->rank; axis++)
        steps[axis] = lf_view_step(view, axis);
    lf_type type = types[lf_log2_up(lf_stored_bits(view->type) / 8)];
    lf_tensor given = {view->data, view->device, view->rank, type, view->shape, steps};
    lf_tensor copy = {dense, context->processor->device, view->rank, type, view->shape};
    return lf_cast_operands(context, back ? &copy : &given, back ? &given : &copy, nullptr);
}

lf_status lf_compact(lf_context *context, const lf_compaction *plan, lf_key_terms terms) {
    if (!lf_context_is_cpu(context))
        return lf_compact_gpu(context, plan);
    if (context->dry_run)
        return LF_OK;
    int64_t length = plan->length;
    if (plan->count.offsets) {
        LF_TRY(lf_segments_check(&plan->count, 0, 1));
        length = lf_segments_given(&plan->count, 1);
    }
    lf_shortfall worst = context->reference ? lf_compact_reference(plan, terms, length)
                                            : lf_compact_cpu(context, plan, length);
    if (worst.needed > 0)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "%s is too small: it has room for %" PRId64 ", and needs %" PRId64 " items",
                       worst.name, worst.capacity, worst.needed);
    return LF_OK;
}

static int64_t copy_bytes(const lf_view *view) {
    return lf_round_up(view->items * (lf_stored_bits(view->type) / 8), COPY_ALIGNMENT);
}

static lf_status run_with_scratch(lf_call *self, const bool *copied, char *scratch) {
    lf_compaction *plan = &self->plan;
    for (int32_t i = 0; i < self->input_count; i++) {
        const lf_call_input *input = &self->inputs[i];
        if (!copied[i])
            continue;
        LF_TRY(lf_copy_dense(self->context, &input->view, scratch, false));
        *input->data = (const uint8_t *)scratch;
        *input->stride = input->view.items / plan->length * (lf_stored_bits(input->view.type) / 8);
        scratch += copy_bytes(&input->view);
    }
    if (self->joined) {
        lf_compaction counting = *plan;
        counting.move_count = 0;
        for (uint32_t part = 0; part < LF_MOST_PARTS; part++)
            counting.moves[part] = (lf_move){};
        counting.counts = (lf_outlet){(uint8_t *)scratch, 8, 8, LF_MOST_TESTS};
        LF_TRY(lf_compact(self->context, &counting, self->terms));
        plan->part_sizes = (const int64_t *)scratch;
    }
    return lf_compact(self->context, plan, self->terms);
}

lf_status lf_call_run(lf_call *self) {
    bool copied[LF_CALL_INPUTS] = {};
    int64_t bytes = self->joined ? COPY_ALIGNMENT : 0;
    for (int32_t i = 0; i < self->input_count; i++) {
        const lf_call_input *input = &self->inputs[i];
        copied[i] = !lf_lies_in_line(&input->view, self->line.rank, input->stride);
        bytes += copied[i] ? copy_bytes(&input->view) : 0;
    }
    if (bytes == 0)
        return lf_compact(self->context, &self->plan, self->terms);
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(self->context, (size_t)bytes, &held));
    lf_status status = run_with_scratch(self, copied, held.memory);
    lf_scratch_let_go(self->context, &held);
    return status;
}
