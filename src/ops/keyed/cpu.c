#include "ops/keyed/cpu.h"

#include "backend/held_scratch.h"
#include "core/error.h"
#include "core/type.h"
#include "ops/common/cpu/team.h"
#include "ops/select/runs.h"

#include <lanefold/scan.h>

#include <inttypes.h>

/* The offsets of the first runs, in held scratch. */
typedef struct runs {
    lf_tensor offsets;
    int64_t length; /* of the offsets */
    int64_t count;  /* of all the runs */
    int64_t items;  /* in all of them */
} runs;

static lf_type offset_type(const lf_keyed_input *input) {
    return input->items < INT32_MAX ? LF_I32 : LF_I64;
}

static size_t offset_bytes(const lf_keyed_input *input, int64_t room) {
    return (size_t)lf_round_up((room + 1) * lf_item_size(offset_type(input)), LF_CACHE_LINE);
}

static lf_tensor line_at(void *data, lf_type type, const int64_t *length) {
    return (lf_tensor){
        .data = data, .device = {LF_DEVICE_CPU}, .rank = 1, .type = type, .shape = length};
}

static lf_tensor start_of(const lf_tensor *line, const int64_t *length) {
    lf_tensor start = *line;
    start.shape = length;
    return start;
}

/* Runs past `room` are only counted. */
static lf_status find_runs(lf_context *context, const lf_keyed_input *input, const lf_tensor *keys,
                           const lf_tensor *unique, int64_t room, void *memory, runs *self) {
    *self = (runs){.length = room + 1, .count = room, .items = input->items};
    if (input->count.offsets && !context->dry_run) {
        LF_TRY(lf_segments_check(&input->count, 0, 1));
        self->items = lf_segments_given(&input->count, 1);
    }
    self->offsets = line_at(memory, offset_type(input), &self->length);
    lf_tensor counted = start_of(keys, &self->items);
    lf_tensor count = line_at(&self->count, LF_I64, (const int64_t[]){1});
    lf_status status =
        lf_encode_runs(context, &counted, nullptr, unique, nullptr, &self->offsets, &count);
    self->length = LF_MINIMUM(self->count, room) + 1;
    return self->count > room ? LF_OK : status;
}

static lf_status reduce_runs(lf_context *context, const lf_keyed_reduction *plan, lf_operator op,
                             const runs *found, const lf_tensor *values, const lf_tensor *output,
                             const lf_reduce_by_key_options *options) {
    int64_t written = found->length - 1;
    lf_tensor results = start_of(output, &written);
    LF_TRY(lf_reduce(context, op, values, &results,
                     &(lf_reduce_options){.size = sizeof(lf_reduce_options),
                                          .nan = options->nan,
                                          .offsets = &found->offsets,
                                          .ddof = options->ddof,
                                          .accumulator = options->accumulator,
                                          .valid = options->valid}));
    if (plan->run_count && !context->dry_run)
        lf_store_bits(plan->run_count, plan->run_count_size, (uint64_t)found->count);
    if (found->count > plan->capacity)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "output has %" PRId64 " items, but the keys make %" PRId64 " runs",
                       plan->capacity, found->count);
    return LF_OK;
}

lf_status lf_reduce_by_key_cpu(lf_context *context, const lf_keyed_reduction *plan, lf_operator op,
                               const lf_tensor *keys, const lf_tensor *values,
                               const lf_tensor *unique, const lf_tensor *output,
                               const lf_reduce_by_key_options *options) {
    int64_t room = LF_MINIMUM(plan->capacity, plan->input.items);
    lf_held_scratch held;
    runs found;
    LF_TRY(lf_scratch_hold(context, offset_bytes(&plan->input, room), &held));
    lf_status status = find_runs(context, &plan->input, keys, unique, room, held.memory, &found);
    if (status == LF_OK)
        status = reduce_runs(context, plan, op, &found, values, output, options);
    lf_scratch_let_go(context, &held);
    return status;
}

typedef struct filling {
    const lf_keyed_scan *plan;
    lf_column filled;
    int64_t items;
} filling;

enum { FILLED_AT_ONCE = 1 << 14 };

LF_INLINE void fill_stretch(filling self, lf_range range, uint32_t size, bool bits) {
    lf_column values = self.plan->input.values;
    lf_flags valid = self.plan->input.valid;
    uint64_t filler = self.plan->filler;
    valid.bits = bits;
    for (int64_t i = range.first; i < range.end; i++) {
        uint64_t value = lf_load_bits(values.data + i * values.stride, size);
        lf_store_bits(self.filled.data + i * self.filled.stride, size,
                      __builtin_unpredictable(lf_flag_at(&valid, i * valid.stride)) ? value
                                                                                    : filler);
    }
}

LF_INLINE void fill_sized(const filling *self, lf_range range, uint32_t size) {
    if (self->plan->input.valid.bits)
        fill_stretch(*self, range, size, true);
    else
        fill_stretch(*self, range, size, false);
}

static void fill_stretches(const void *argument, lf_member *member) {
    const filling *self = argument;
    for (lf_range tasks; lf_member_next(member, &tasks);) {
        lf_range range = {tasks.first * FILLED_AT_ONCE,
                          LF_MINIMUM(tasks.end * FILLED_AT_ONCE, self->items)};
        switch (lf_item_size(self->plan->rule.reading.type)) {
        case 1: fill_sized(self, range, 1); break;
        case 2: fill_sized(self, range, 2); break;
        case 4: fill_sized(self, range, 4); break;
        default: fill_sized(self, range, 8);
        }
    }
}

static lf_status fill_nulls(lf_context *context, const filling *self) {
    lf_team team = lf_team_for(context, self->items * (int64_t)sizeof(uint64_t));
    LF_TRY(lf_team_form(context, 0, 0, 0, &team));
    if (!context->dry_run)
        lf_team_run(&team, lf_divide_up(self->items, FILLED_AT_ONCE), fill_stretches, self);
    return LF_OK;
}

/* Values with nulls are first copied: to `spare`, or if that is null to the output. */
static lf_status scan_runs(lf_context *context, const lf_keyed_scan *plan, lf_operator op,
                           const runs *found, lf_tensor values, lf_tensor output, char *spare,
                           const lf_scan_by_key_options *options) {
    if (plan->input.valid.data) {
        lf_type type = values.type;
        lf_column filled = spare ? (lf_column){spare, lf_item_size(type)} : plan->output;
        LF_TRY(fill_nulls(context, &(filling){plan, filled, found->items}));
        values = spare ? line_at(spare, type, &found->items) : output;
        values.type = type;
    }
    if (found->items == 0)
        return LF_OK;
    return lf_scan(context, op, &values, &output,
                   &(lf_scan_options){.size = sizeof(lf_scan_options),
                                      .exclusive = options->exclusive,
                                      .reverse = options->reverse,
                                      .initial = options->initial,
                                      .offsets = &found->offsets});
}

lf_status lf_scan_by_key_cpu(lf_context *context, const lf_keyed_scan *plan, lf_operator op,
                             const lf_tensor *keys, const lf_tensor *values,
                             const lf_tensor *output, const lf_scan_by_key_options *options) {
    const lf_keyed_input *input = &plan->input;
    uint32_t size = lf_item_size(values->type);
    bool copies = input->valid.data && size != lf_item_size(output->type);
    size_t bytes = offset_bytes(input, input->items);
    lf_held_scratch held;
    runs found;
    LF_TRY(lf_scratch_hold(context, bytes + (copies ? (size_t)input->items * size : 0), &held));
    lf_status status = find_runs(context, input, keys, nullptr, input->items, held.memory, &found);
    if (status == LF_OK)
        status = scan_runs(context, plan, op, &found, start_of(values, &found.items),
                           start_of(output, &found.items),
                           copies ? (char *)held.memory + bytes : nullptr, options);
    lf_scratch_let_go(context, &held);
    return status;
}
