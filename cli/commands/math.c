/* Math as an operation, its command and its profiler. */
#include "base/fail.h"
#include "commands/commands.h"
#include "profile/profile.h"
#include "run/apply.h"

#include <lanefold/math.h>

static const double THREAD_RATE = 5e9; /* items a second */

typedef struct calculation {
    operation base;
    lf_function function;
    const lf_function_info *info;
} calculation;

typedef struct input_views {
    lf_tensor of[1 + MOST_OTHERS];
} input_views;

static input_views view_inputs(const operands *arrays, lf_device device) {
    return (input_views){{array_view(&arrays->input, device),
                          array_view(&arrays->others[0], device),
                          array_view(&arrays->others[1], device)}};
}

static const char *describe(const operation *base, operands *arrays) {
    const calculation *self = (const calculation *)base;
    for (int i = 0; i < self->info->inputs - 1; i++)
        if (!arrays->others[i].type)
            arrays->others[i] = array_like(&arrays->input, arrays->input.type);
    input_views inputs = view_inputs(arrays, HOST);
    array *result = arrays->results;
    result->type = self->info->compares ? LF_BOOL : arrays->input.type;
    return problem_from(lf_math_shape(inputs.of, self->info->inputs, &result->rank, result->shape));
}

static lf_status run(const operation *base, const processor *on, const operands *arrays) {
    const calculation *self = (const calculation *)base;
    input_views inputs = view_inputs(arrays, on->device);
    lf_tensor output = array_view(arrays->results, on->device);
    return lf_math(on->context, self->function, inputs.of, self->info->inputs, &output);
}

static void read_function(const char *name, const char *text, void *target) {
    lf_function function;
    check_value(name, lf_function_parse(text, &function));
    const lf_function_info *info = lf_function_describe(function);
    *(calculation *)target =
        (calculation){{describe, run, 1, {info->name}, .thread_rate = THREAD_RATE}, function, info};
}

int math_command(int argc, char **argv) {
    file_settings files = {};
    command_line line = {
        .name = "math",
        .synopsis = "FUNCTION IN [B [C]] [OPTION]...",
        .about =
            "Applies a correctly rounded function to f16 or bf16 items. IN is a .npy file, a\n"
            "safetensors file (every tensor, or one as FILE:NAME), or raw bytes with --dtype and\n"
            "--shape. B and C are such files or numbers, and the shapes broadcast.\n\n"
            "  one input     neg abs ceil floor trunc rint rcp sqrt rsqrt exp exp2 exp10 log log2\n"
            "                log10 sin cos tanh isnan isinf\n"
            "  two inputs    add sub mul div add_sat sub_sat mul_sat min max fmin fmax\n"
            "                eq ne lt le gt ge equ neu ltu leu gtu geu\n"
            "  three inputs  fma fma_sat fma_relu",
        .examples = "  lanefold math tanh x.npy -o y.npy\n"
                    "  lanefold math fma x.npy 0.5 bias.npy\n"
                    "  lanefold math sub tuned.safetensors base.safetensors -o delta.safetensors\n",
        .least_operands = 2,
        .most_operands = 2 + MOST_OTHERS,
    };
    add_file_options(&line, &files, true);
    char **words = parse_command_line(&line, argc, argv);
    calculation self;
    read_function("FUNCTION", words[0], &self);
    files.input = words[1];
    int count = 1;
    for (; words[count + 1]; count++)
        files.others[count - 1] = words[count + 1];
    if (count != self.info->inputs)
        fail_usage("%s takes %d input%s, not %d", self.info->name, self.info->inputs,
                   self.info->inputs > 1 ? "s" : "", count);
    return apply_to_file(&self.base, &files);
}

int profile_math_command(int argc, char **argv) {
    calculation self = {.function = LF_FUNCTION_ADD}; /* without info until -O gives one */
    profile_settings settings = {.input.type = LF_F16};
    command_line line = {
        .name = "profile math",
        .examples = "  lanefold profile math -D 100000000 -O tanh --bf16\n",
    };
    const flag options[] = {
        {"op", 'O', "FUNCTION", read_function, &self, "one of those of lanefold math"},
        {},
    };
    add_options(&line, options);
    read_profile_settings(&line, argc, argv, &settings);
    if (!self.info)
        fail_usage("profile math needs a function, as in -O tanh");
    return profile(&self.base, &settings);
}
