#include "commands/reduce.h"

#include "base/fail.h"
#include "commands/commands.h"
#include "run/apply.h"
#include "run/offsets.h"

#include <string.h>

static const double THREAD_RATE = 10e9; /* items a second */

/* `offsets` is room for a view. */
static lf_reduce_options make_options(const reduction *self, const operands *arrays,
                                      lf_device device, lf_tensor *offsets) {
    *offsets = array_view(&arrays->offsets, device);
    return (lf_reduce_options){.size = sizeof(lf_reduce_options),
                               .axes = self->axes.given ? self->axes.axes : nullptr,
                               .axis_count = self->axes.count,
                               .nan = self->nan,
                               .offsets = offsets->type ? offsets : nullptr,
                               .scale = &self->scale,
                               .ddof = self->ddof,
                               .accumulator = self->accumulator};
}

static bool gives_index(lf_operator op) {
    return op == LF_ARGMIN || op == LF_ARGMAX || op == LF_ARGABSMAX;
}

static const char *describe(const operation *base, operands *arrays) {
    const reduction *self = (const reduction *)base;
    lf_tensor input = array_view(&arrays->input, HOST), offsets;
    lf_reduce_options options = make_options(self, arrays, HOST, &offsets);
    for (int i = 0; i < base->result_count; i++) {
        array *result = &arrays->results[i];
        if (lf_result_type(self->ops[i], input.type, &result->type) != LF_OK ||
            lf_reduce_shape(&input, &options, self->keep_axes, &result->rank, result->shape) !=
                LF_OK)
            return lf_last_error();
        if (self->result_type && (base->result_count == 1 || !gives_index(self->ops[i])))
            result->type = self->result_type;
    }
    return nullptr;
}

static lf_status run(const operation *base, const processor *on, const operands *arrays) {
    const reduction *self = (const reduction *)base;
    lf_tensor input = array_view(&arrays->input, on->device), offsets;
    lf_tensor first = array_view(&arrays->results[0], on->device);
    lf_reduce_options options = make_options(self, arrays, on->device, &offsets);
    lf_tensor flags = array_view(&arrays->others[VALID_FLAGS], on->device);
    options.valid = mask_of(self->mask_form, &flags);
    if (base->result_count == 1)
        return lf_reduce(on->context, self->ops[0], &input, &first, &options);
    lf_tensor second = array_view(&arrays->results[1], on->device);
    return lf_reduce_pair(on->context, self->ops[0], self->ops[1], &input, &first, &second,
                          &options);
}

void set_reduction_operator(reduction *self, int index, lf_operator op) {
    self->ops[index] = op;
    self->base.labels[index] = lf_operator_name(op);
    self->base.result_count = index + 1;
}

reduction default_reduction(void) {
    reduction self = {{describe, run, .thread_rate = THREAD_RATE}, .scale.alpha = 1};
    set_reduction_operator(&self, 0, LF_SUM);
    return self;
}

void read_reduction_operators(const char *name, const char *text, void *target) {
    word_list list = split_list(name, text, ",");
    if (list.count < 1 || list.count > 2)
        fail_usage("%s takes one operator or a pair, but \"%s\" has %d", name, text, list.count);
    for (int i = 0; i < list.count; i++) {
        lf_operator op;
        check_value(name, lf_operator_parse(list.words[i], &op));
        set_reduction_operator(target, i, op);
    }
}

static void read_nan_policy(const char *name, const char *text, void *target) {
    bool ignore = strcasecmp(text, "ignore") == 0;
    if (!ignore && strcasecmp(text, "propagate") != 0)
        fail_usage("%s: \"%s\" is neither propagate nor ignore", name, text);
    *(lf_nan_policy *)target = ignore ? LF_NAN_IGNORE : LF_NAN_PROPAGATE;
}

static void add_reduce_options(command_line *line, reduction *self) {
    const flag options[] = {
        {"op", 0, "OP[,OP]", read_reduction_operators, self,
         "sum (the default), prod, min, max, absmax, mean, norm1, norm2,\n"
         "var, std, argmin, argmax, argabsmax, and, or, xor; or a pair from\n"
         "one pass: min,max  mean,var  mean,std  min,argmin  max,argmax\n"
         "absmax,argabsmax"},
        {"axes", 0, "LIST", read_axes, &self->axes,
         "the axes to reduce, negative ones from the end (default: all)"},
        {"axis", 0, "LIST", read_axes, &self->axes, "the same as --axes"},
        {"keepdims", 0, nullptr, set_true, &self->keep_axes, "keep reduced axes, with length 1"},
        {"nan", 0, "POLICY", read_nan_policy, &self->nan, "propagate (the default) or ignore"},
        {"ddof", 0, "NUMBER", read_real, &self->ddof,
         "var and std divide by the count less this (default: 0)"},
        {"alpha", 0, "NUMBER", read_real, &self->scale.alpha, "multiply the result by this"},
        {"accumulator", 0, "TYPE", read_type, &self->accumulator,
         "f64 accumulates narrower floats in f64"},
        {"out-dtype", 0, "TYPE", read_type, &self->result_type,
         "the result's type (default: a float input's own; 64 bits for\n"
         "integer sums, means and indices)"},
        {},
    };
    add_options(line, options);
}

int reduce_command(int argc, char **argv) {
    reduction self = default_reduction();
    file_settings files = {};
    command_line line = {
        .name = "reduce",
        .synopsis = "IN [OPTION]...",
        .about =
            "Reduces an array over axes or by segments. IN is a .npy file, a safetensors file\n"
            "(every tensor, or one as FILE:NAME), or raw bytes with --dtype and --shape.",
        .examples = "  lanefold reduce images.npy --op mean,std --axes 0,2,3\n"
                    "  lanefold reduce model.safetensors --op absmax\n"
                    "  lanefold reduce scores.bin --dtype f16 --shape -1,1000 --op argmax --axes 1"
                    " -o best.npy\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    add_reduce_options(&line, &self);
    add_offsets_option(&line, &files.offsets);
    add_mask_options(&line, &files, &self.mask_form);
    add_file_options(&line, &files, true);
    files.input = *parse_command_line(&line, argc, argv);
    check_mask_options(&files);

    reduction for_any_input = default_reduction();
    for (int i = 0; i < self.base.result_count; i++)
        set_reduction_operator(&for_any_input, i, self.ops[i]);
    for_any_input.ddof = self.ddof;
    rehearse(&for_any_input.base, LF_I32);
    return apply_to_file(&self.base, &files);
}
