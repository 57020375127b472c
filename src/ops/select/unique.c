/* The distinct keys are the runs of the sorted keys. The sort is stable, so the index that it gives
 * for a run's head is that of the key's first occurrence. */
#include <lanefold/unique.h>

#include "backend/context.h"
#include "backend/held_scratch.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/select/call.h"
#include "ops/sort/entry.h"

enum { ALIGNMENT = 256 };

typedef struct job {
    lf_call call;
    const lf_tensor *count;
    const lf_view *inverse; /* null if it is not wanted */
    bool inverse_is_copied; /* its items are not evenly spaced */
    lf_type index_type;     /* of the sort's indices, if any are needed */
} job;

static lf_status check_inverse(job *self, const lf_tensor *inverse) {
    lf_call *call = &self->call;
    lf_outlet *to = &call->plan.inverse;
    LF_TRY(lf_call_write(call, inverse, "inverse", &self->inverse));
    LF_TRY(lf_check_index_type(self->inverse, call->plan.length - 1));
    LF_TRY(lf_view_check_shape(self->inverse, &call->line));
    *to = (lf_outlet){(uint8_t *)self->inverse->data, .size = lf_item_size(inverse->type),
                      .capacity = call->plan.length};
    self->inverse_is_copied =
        to->capacity > 0 && !lf_lies_in_line(self->inverse, call->line.rank, &to->stride);
    self->index_type = call->plan.length - 1 > INT32_MAX ? LF_I64 : LF_I32;
    return LF_OK;
}

static lf_status sort(const job *self, char *sorted, char *indices) {
    lf_context *context = self->call.context;
    const lf_view *keys = &self->call.line;
    lf_tensor to = {sorted, context->processor->device, 1, keys->type, &keys->items};
    lf_tensor from = to, order = {indices, to.device, 1, self->index_type, &keys->items};
    int64_t step;
    if (lf_lies_in_line(keys, keys->rank, &step)) {
        step /= lf_stored_bits(keys->type) / 8;
        from = (lf_tensor){keys->data, keys->device, 1, keys->type, &keys->items, &step};
    } else {
        LF_TRY(lf_copy_dense(context, keys, sorted, false));
    }
    const lf_tensor *tensors[] = {&from, &to, nullptr, &order};
    const char *names[] = {"keys", "sorted", nullptr, self->index_type ? "indices" : nullptr};
    return lf_sort_operands(context, self->index_type ? LF_PAYLOAD_INDICES : LF_PAYLOAD_NONE,
                            tensors, names,
                            &(lf_sort_options){sizeof(lf_sort_options), .count = self->count});
}

/* `places` are those of the sorted keys, their indices, and the copy of the inverse. */
static lf_status sort_and_encode(job *self, char *const places[3]) {
    lf_context *context = self->call.context;
    lf_compaction *plan = &self->call.plan;
    int64_t key_size = plan->sources[LF_FROM_KEYS].size, size = lf_item_size(self->index_type);
    LF_TRY(sort(self, places[0], places[1]));
    plan->sources[LF_FROM_KEYS] = (lf_source){(uint8_t *)places[0], key_size, key_size};
    plan->sources[LF_FROM_VALUES] = (lf_source){(uint8_t *)places[1], size, size};
    if (!self->inverse_is_copied)
        return lf_compact(context, plan, self->call.terms);

    /* An output that is too small must not keep the inverse from being written. */
    lf_compaction numbering = {plan->length, .order = plan->order, .inverse = plan->inverse};
    numbering.sources[LF_FROM_KEYS] = plan->sources[LF_FROM_KEYS];
    numbering.sources[LF_FROM_VALUES] = plan->sources[LF_FROM_VALUES];
    numbering.inverse.data = (uint8_t *)places[2];
    numbering.inverse.stride = plan->inverse.size;
    plan->inverse = (lf_outlet){};
    LF_TRY(lf_compact(context, &numbering, self->call.terms));
    LF_TRY(lf_copy_dense(context, self->inverse, places[2], true));
    return lf_compact(context, plan, self->call.terms);
}

static lf_status run(job *self) {
    lf_context *context = self->call.context;
    const lf_compaction *plan = &self->call.plan;
    if (plan->length == 0)
        return lf_compact(context, plan, self->call.terms);
    int64_t keys = lf_round_up(plan->length * plan->sources[LF_FROM_KEYS].size, ALIGNMENT);
    int64_t indices = lf_round_up(plan->length * lf_item_size(self->index_type), ALIGNMENT);
    int64_t inverse = self->inverse_is_copied ? plan->length * plan->inverse.size : 0;
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(context, (size_t)(keys + indices + inverse), &held));
    char *memory = held.memory;
    lf_status status =
        sort_and_encode(self, (char *[]){memory, memory + keys, memory + keys + indices});
    lf_scratch_let_go(context, &held);
    return status;
}

lf_status lf_unique(lf_context *context, const lf_tensor *keys, const lf_tensor *unique,
                    const lf_tensor *indices, const lf_tensor *inverse, const lf_tensor *counts,
                    const lf_tensor *unique_count, const lf_unique_options *wanted) {
    lf_unique_options options;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    job self = {.count = options.count};
    lf_call *call = &self.call;
    lf_compaction *plan = &call->plan;
    LF_TRY(lf_call_start_runs(call, context, keys, options.count));
    LF_TRY(lf_call_move(call, &call->line, LF_FROM_KEYS, 0, unique, "unique"));
    if (inverse)
        LF_TRY(check_inverse(&self, inverse));
    if (indices) {
        lf_move *move = &plan->moves[plan->move_count++];
        LF_TRY(lf_call_numbers(call, indices, "indices", plan->length - 1, &move->to));
        move->from = LF_FROM_VALUES;
        self.index_type = indices->type;
    }
    LF_TRY(lf_call_numbers(call, counts, "counts", plan->length, &plan->lengths));
    LF_TRY(lf_call_counts(call, unique_count, "unique_count", 1));
    return run(&self);
}
