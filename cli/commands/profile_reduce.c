/* The flags are those of Composable Kernel's `ckProfiler reduce`. */
#include "base/common.h"
#include "base/fail.h"
#include "commands/commands.h"
#include "commands/reduce.h"
#include "profile/profile.h"
#include "run/offsets.h"

#include <ctype.h>

/* The numbers of ckProfiler's operators are the library's too. */
static void read_numbered_operators(const char *name, const char *text, void *target) {
    if (isdigit((unsigned char)*text))
        text = lf_operator_name((lf_operator)parse_integer(name, text, LF_SUM, LF_NORM2));
    read_reduction_operators(name, text, target);
}

static void read_propagation(const char *name, const char *text, void *target) {
    *(lf_nan_policy *)target = parse_integer(name, text, 0, 1) ? LF_NAN_PROPAGATE : LF_NAN_IGNORE;
}

static void read_scales(const char *name, const char *text, void *target) {
    lf_scale *scale = target;
    word_list list = split_list(name, text, ",");
    if (list.count != 2)
        fail_usage("%s takes alpha,beta, but \"%s\" is not two numbers", name, text);
    read_real(name, list.words[0], &scale->alpha);
    read_real(name, list.words[1], &scale->beta);
}

/* The library accumulates in at least 32 bits unasked, so only f64 changes anything. */
static void read_least_accumulator(const char *name, const char *text, void *target) {
    lf_type type;
    read_numbered_type(name, text, &type);
    *(lf_type *)target = type == LF_F64 ? LF_F64 : LF_TYPE_DEFAULT;
}

static void add_index(reduction *self) {
    static const lf_operator indices[] = {
        [LF_MIN] = LF_ARGMIN, [LF_MAX] = LF_ARGMAX, [LF_ABSMAX] = LF_ARGABSMAX};
    lf_operator op = self->ops[0];
    if (self->base.result_count != 1 || op >= LENGTH(indices) || !indices[op])
        fail_usage("-I 1 needs -O to be one of min, max and absmax");
    set_reduction_operator(self, 1, indices[op]);
}

int profile_reduce_command(int argc, char **argv) {
    reduction self = default_reduction();
    bool with_index = false;
    command_line line = {
        .name = "profile reduce",
        .examples = "  lanefold profile reduce -D 64,4,280,82 -R 0,1,2 -O mean --half\n"
                    "  lanefold profile reduce -D 16384,8192 -R 1 -O 3 -I 1 --device cpu\n",
    };
    const flag options[] = {
        {"reduceDims", 'R', "LIST", read_axes, &self.axes, "the axes to reduce (default: all)"},
        {"reduceOp", 'O', "OP", read_numbered_operators, &self,
         "an operator or pair of lanefold reduce, or 0 to 7 for sum (the\n"
         "default), prod, min, max, absmax, mean, norm1, norm2"},
        {"indicesOpt", 'I', "0|1", read_switch, &with_index,
         "1 also finds the index of a min, max or absmax"},
        {"nanOpt", 'N', "0|1", read_propagation, &self.nan,
         "1 (the default) propagates NaN, and 0 ignores it"},
        {"scales", 'S', "ALPHA,BETA", read_scales, &self.scale,
         "out = alpha * result + beta * out (default: 1,0)"},
        {"compType", 'C', "TYPE", read_least_accumulator, &self.accumulator,
         "accumulate in this type or a wider one"},
        result_type_option(&self.result_type),
        {},
    };
    add_options(&line, options);
    profile_settings settings = {};
    add_offsets_option(&line, &settings.offsets);
    read_profile_settings(&line, argc, argv, &settings);
    if (with_index)
        add_index(&self);
    self.base.reads_results = self.scale.beta != 0;
    settings.for_product = self.ops[0] == LF_PROD;
    return profile(&self.base, &settings);
}
