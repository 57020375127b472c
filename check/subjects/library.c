/* Lanefold's own casts and functions, in each form that users call. */
#include "error.h"
#include "run/station.h"

#include <stdio.h>
#include <stdlib.h>

static lf_tensor tensor_of(const lf_check_batch *batch, const void *items, lf_type type) {
    bool emulated = batch->device.kind == LF_DEVICE_EMULATOR;
    return (lf_tensor){(void *)items, emulated ? (lf_device){LF_DEVICE_CPU} : batch->device, 1,
                       type, &batch->count};
}

static lf_status run_array(lf_context *context, const lf_check_batch *batch, void *) {
    const lf_check_task *task = &batch->task;
    lf_tensor inputs[3], output = tensor_of(batch, batch->output, task->to);
    for (int i = 0; i < 3; i++)
        inputs[i] = tensor_of(batch, batch->inputs[i], task->from);
    if (task->function)
        return lf_math(context, task->function, inputs,
                       lf_function_describe(task->function)->inputs, &output);
    lf_cast_options options = {sizeof options, task->rounding, task->saturate, batch->seed,
                               batch->first_index};
    return lf_cast(context, inputs, &output, &options);
}

static lf_status run_header(lf_context *context, const lf_check_batch *batch,
                            const cpu_kernels *cpu, int lanes) {
    if (batch->device.kind != LF_DEVICE_CPU)
        return launch(context, batch->device, lanes == 2 ? "call_pairs" : "call_scalars",
                      (size_t)(batch->count / lanes), batch, sizeof *batch);
    cpu->call_header(batch, lanes);
    return LF_OK;
}

static lf_status run_scalars(lf_context *context, const lf_check_batch *batch, void *cpu) {
    return run_header(context, batch, cpu, 1);
}

static lf_status run_pairs(lf_context *context, const lf_check_batch *batch, void *cpu) {
    return run_header(context, batch, cpu, 2);
}

static lf_status run_halves(lf_context *context, const lf_check_batch *batch, void *cpu) {
    if (batch->device.kind != LF_DEVICE_CPU)
        return launch(context, batch->device, "call_halves", (size_t)batch->count / 2, batch,
                      sizeof *batch);
    ((const cpu_kernels *)cpu)->call_halves(batch);
    return LF_OK;
}

/* With no subjects, this only counts. */
typedef struct listing {
    lf_check_subject *subjects;
    size_t count;
    const cpu_kernels *cpu;
} listing;

static void add(listing *self, const char *name, lf_check_task task, int32_t lanes,
                typeof(run_array) *run) {
    lf_check_subject made = {sizeof made,        .task = task, .lanes = lanes,
                             .concurrent = true, .run = run,   .user = (void *)self->cpu};
    snprintf(made.name, sizeof made.name, "%s", name);
    if (self->subjects)
        self->subjects[self->count] = made;
    self->count++;
}

static bool is_half(lf_type type) { return type == LF_F16 || type == LF_BF16; }

static void add_halves(listing *self, lf_check_task task) {
    if (task.from == LF_F32 && is_half(task.to))
        add(self, "lf_f32_to_pair", task, 2, run_halves);
    if (task.from == LF_F64 && is_half(task.to))
        add(self, task.to == LF_F16 ? "lf_f64_to_f16" : "lf_f64_to_bf16", task, 1, run_halves);
    if (is_half(task.from) && task.to == LF_F32)
        add(self, "lf_pair_to_f32", task, 2, run_halves);
}

/* The header's functions take codes, which are as the items of a padded type. */
static void add_casts(listing *self, lf_type from, lf_type to) {
    format target = format_of(to);
    bool whole_bytes = lf_type_bits(from) >= 8 && target.stored_bits >= 8;
    for (lf_rounding rounding = 0; lf_rounding_name(rounding); rounding++)
        for (int32_t saturate = 0; saturate < 2; saturate++) {
            lf_check_task task = {from, to, 0, rounding, saturate};
            add(self, "lf_cast", task, 1, run_array);
            if (whole_bytes)
                add(self, "lf_convert", task, 1, run_scalars);
            if (whole_bytes && from == LF_F32 && is_float(target) && target.bits <= 16)
                add(self, "lf_encode_pair", task, 2, run_pairs);
            if (rounding == LF_NEAREST_EVEN && !saturate)
                add_halves(self, task);
        }
}

static void add_function(listing *self, lf_function function, lf_type type) {
    lf_check_task task = {type, lf_function_describe(function)->compares ? LF_BOOL : type,
                          function};
    add(self, "lf_math", task, 1, run_array);
    add(self, "lf_half_apply", task, 1, run_scalars);
    add(self, "lf_pair_apply", task, 2, run_pairs);
}

static void add_all(listing *self) {
    for (const lf_type *from = every_type; *from; from++)
        for (const lf_type *to = every_type; *to; to++)
            add_casts(self, *from, *to);
    for (lf_function function = 1; lf_function_describe(function); function++) {
        add_function(self, function, LF_F16);
        add_function(self, function, LF_BF16);
    }
}

lf_status lf_check_list_library(lf_check_subject **subjects, size_t *count) {
    if (!subjects || !count)
        return failure(LF_ERROR_ARGUMENT, "%s is null", subjects ? "count" : "subjects");
    listing counted = {}, made = {};
    add_all(&counted);
    TRY(choose_cpu_kernels(&made.cpu));
    if (!(made.subjects = calloc(MAX(counted.count, 1), sizeof *made.subjects)))
        return NO_MEMORY();
    add_all(&made);
    *subjects = made.subjects;
    *count = made.count;
    return LF_OK;
}
