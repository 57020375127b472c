/* The flags that all profilers share, named as in Composable Kernel's ckProfiler. */
#include "profile/profile.h"

#include "base/common.h"
#include "base/fail.h"

#include <ctype.h>

void read_numbered_type(const char *name, const char *text, void *target) {
    static const lf_type numbered[] = {LF_F16, LF_F32, LF_I32, LF_I8, [5] = LF_BF16, LF_F64};
    if (isdigit((unsigned char)*text)) {
        lf_type type = numbered[parse_integer(name, text, 0, LENGTH(numbered) - 1)];
        text = type ? lf_type_name(type) : text;
    }
    read_type(name, text, target);
}

flag result_type_option(lf_type *type) {
    return (flag){
        "outType", 'W',
        "TYPE",    read_numbered_type,
        type,      "the result's type: a name, or 0 f16, 1 f32, 2 i32, 3 i8, 5 bf16,\n6 f64"};
}

/* A flag without a value is itself the type's name. */
static void read_input_type(const char *name, const char *text, void *target) {
    if (*(lf_type *)target)
        fail_usage("%s gives the input a second type", name);
    read_type(name, text ? text : name + 2, target);
}

static void add_shared_options(command_line *line, shape_choice *shape, profile_settings *self) {
    lf_type *type = &self->input.type;
    const flag options[] = {
        {"inLengths", 'D', "LIST", read_shape, shape, "the input's shape"},
        {"dtype", 0, "TYPE", read_input_type, type,
         "the input's type (default: f32, but f16 for math)"},
        {"half", 0, nullptr, read_input_type, type, "--dtype f16"},
        {"bf16", 0, nullptr, read_input_type, type, "--dtype bf16"},
        {"double", 0, nullptr, read_input_type, type, "--dtype f64"},
        {"int8", 0, nullptr, read_input_type, type, "--dtype i8"},
        {"device", 0, "DEVICE", read_device, &self->device,
         "cpu, cuda:N, hip:N, emu32, emu64, or auto (the default), which\n"
         "is the GPU if there is one"},
        {"verify", 'v', "0|1", read_switch, &self->verify,
         "1 (the default) compares every bit with the reference"},
        {"dumpout", 'o', "0|1", read_switch, &self->dump,
         "1 writes the input and the results to dump_*.bin, as raw bytes"},
        {"json", 0, nullptr, set_true, &self->json, "print JSON"},
        {},
    };
    add_options(line, options);
}

void read_profile_settings(command_line *line, int argc, char **argv, profile_settings *self) {
    lf_type usual = self->input.type ? self->input.type : LF_F32;
    *self = (profile_settings){.pattern = FILL_RANDOM, .verify = true, .time = true};
    shape_choice shape = {};
    line->synopsis = "-D LIST [OPTION]... [INIT TIME]";
    line->about =
        "Runs the operation on generated data, verifies it against the reference, and prints its\n"
        "time, GB/s and share of the copy rate. A mismatch gives exit status 1. INIT is 0 for\n"
        "zeros, 1 for ones, 2 for small integers or 3 (the default) for random items. TIME is 0\n"
        "to skip the timing, or 1.";
    line->most_operands = 2;
    add_shared_options(line, &shape, self);
    char **numbers = parse_command_line(line, argc, argv);
    if (!shape.given)
        fail_usage("%s needs the input's shape, as in -D 64,4,280,82", line->name);
    if (numbers[0] && !numbers[1]) /* more likely the rest of a list, as in -R 0 1 */
        fail_usage("\"%s\" stands alone: INIT and TIME come together, and a list has commas",
                   numbers[0]);
    if (numbers[0]) {
        self->pattern = (fill_pattern)parse_integer("INIT", numbers[0], FILL_ZEROS, FILL_RANDOM);
        read_switch("TIME", numbers[1], &self->time);
    }
    shape.layout.type = self->input.type ? self->input.type : usual;
    self->input = shape.layout;
}
