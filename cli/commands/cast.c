/* Cast as an operation, its command and its profiler. */
#include "arguments/rounding.h"
#include "base/fail.h"
#include "base/item.h"
#include "commands/commands.h"
#include "profile/profile.h"
#include "run/apply.h"

#include <lanefold/quantize.h>

static const double THREAD_RATE = 5e9; /* items a second */

typedef struct casting {
    operation base;
    lf_type to;
    bool saturate;
    lf_cast_options options;
} casting;

static const char *describe(const operation *base, operands *arrays) {
    arrays->results[0] = array_like(&arrays->input, ((const casting *)base)->to);
    return nullptr;
}

static lf_status run(const operation *base, const processor *on, const operands *arrays) {
    lf_tensor input = array_view(&arrays->input, on->device);
    lf_tensor output = array_view(arrays->results, on->device);
    return lf_cast(on->context, &input, &output, &((const casting *)base)->options);
}

static void read_target(const char *name, const char *text, void *target) {
    lf_type *type = target;
    if (*type)
        fail_usage("%s gives the result a second type", name);
    const lf_scheme *scheme;
    if (lf_type_parse(text, type) != LF_OK && lf_scheme_parse(text, &scheme) == LF_OK)
        fail_usage("%s: \"%s\" has scales, so it is a format of lanefold quantize; its values "
                   "alone are %s",
                   name, text, lf_type_name(scheme->values));
    read_type(name, text, target);
}

static void add_cast_options(command_line *line, casting *self) {
    *self = (casting){{describe, run, 1, {"cast"}, .keeps_bf16 = true, .thread_rate = THREAD_RATE},
                      .options.size = sizeof self->options};
    const flag options[] = {
        {"to", 0, "TYPE", read_target, &self->to,
         "bool, i8 to i64, u8 to u64, f16, bf16, f32, f64, e4m3fn, e5m2,\n"
         "e4m3fnuz, e5m2fnuz, e8m0, e2m3, e3m2, e2m1, i4 or u4"},
        {"out-dtype", 0, "TYPE", read_target, &self->to, "the same as --to"},
        {"saturate", 0, nullptr, set_true, &self->saturate,
         "what is out of range gives the nearest finite value"},
        {},
    };
    add_options(line, options);
    add_rounding_options(line, &self->options);
}

static void settle(casting *self) {
    if (!self->to)
        fail_usage("cast needs the result's type, as in --to bf16");
    self->options.saturate = self->saturate;
    check_rounding(&self->options);
}

/* A model's indices and masks are seldom meant when its weights are cast. */
static void mention_integers(const input_file *file, const file_settings *settings, lf_type to) {
    const char *integer = nullptr;
    bool has_floats = false;
    for (const stored_tensor *tensor = file->tensors; tensor < file->tensors + file->count;
         tensor++) {
        if (*tensor->problem || selection_refuses(&settings->chosen, tensor))
            continue;
        has_floats |= is_float(tensor->items.type);
        integer = integer || is_float(tensor->items.type) ? integer : tensor->name;
    }
    if (has_floats && integer && is_float(to))
        warn("tensors that hold no floats, such as \"%s\", become %s too; --exclude keeps them",
             integer, lf_type_name(to));
}

int cast_command(int argc, char **argv) {
    casting self;
    file_settings files = {};
    command_line line = {
        .name = "cast",
        .synopsis = "IN --to TYPE [OPTION]...",
        .about =
            "Converts an array to another type, rounding once. IN is a .npy file, a safetensors\n"
            "file (every tensor, or one as FILE:NAME), or raw bytes with --dtype and --shape.",
        .examples =
            "  lanefold cast model.safetensors --to bf16 --exclude '*_ids' -o half.safetensors\n"
            "  lanefold cast x.npy --to e4m3fn --saturate --rounding stochastic --seed 7 -o y.npy\n"
            "  lanefold cast y.npy --dtype e4m3fn --to f32\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    add_cast_options(&line, &self);
    add_selection_options(&line, &files.chosen);
    add_file_options(&line, &files, true);
    files.input = *parse_command_line(&line, argc, argv);
    settle(&self);
    input_file input = input_open(files.input, &files.raw);
    mention_integers(&input, &files, self.to);
    return apply_to_input(&self.base, &files, input);
}

int profile_cast_command(int argc, char **argv) {
    casting self;
    profile_settings settings = {};
    command_line line = {
        .name = "profile cast",
        .examples = "  lanefold profile cast -D 100000000 --bf16 --to e4m3fn --saturate\n",
    };
    add_cast_options(&line, &self);
    read_profile_settings(&line, argc, argv, &settings);
    settle(&self);
    return profile(&self.base, &settings);
}
