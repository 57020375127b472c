/* Scan as an operation, its command and its profiler. */
#include "base/fail.h"
#include "base/item.h"
#include "commands/commands.h"
#include "profile/profile.h"
#include "run/apply.h"
#include "run/offsets.h"

#include <lanefold/scan.h>

#include <ctype.h>

static const double THREAD_RATE = 5e9; /* items a second */

typedef struct scanning {
    operation base;
    lf_operator op;
    int32_t axis;
    bool exclusive, reverse;
    const char *initial; /* as text, since each tensor has a type of its own */
    lf_type result_type;
} scanning;

static const char *describe(const operation *base, operands *arrays) {
    const scanning *self = (const scanning *)base;
    array *result = arrays->results;
    *result = array_like(&arrays->input, LF_TYPE_DEFAULT);
    if (lf_result_type(self->op, arrays->input.type, &result->type) != LF_OK)
        return lf_last_error();
    if (self->result_type)
        result->type = self->result_type;
    if (!self->initial || item_from_text(result->type, self->initial, &(uint64_t){}))
        return nullptr;
    static char problem[128];
    snprintf(problem, sizeof problem, "--initial %.40s is not a value of the result's type, %s",
             self->initial, lf_type_name(result->type));
    return problem;
}

static lf_status run(const operation *base, const processor *on, const operands *arrays) {
    const scanning *self = (const scanning *)base;
    lf_tensor input = array_view(&arrays->input, on->device);
    lf_tensor offsets = array_view(&arrays->offsets, on->device);
    lf_tensor output = array_view(arrays->results, on->device);
    uint64_t initial;
    bool has_initial = self->initial && item_from_text(output.type, self->initial, &initial);
    lf_scan_options options = {.size = sizeof options,
                               .axis = self->axis,
                               .exclusive = self->exclusive,
                               .reverse = self->reverse,
                               .initial = has_initial ? &initial : nullptr,
                               .offsets = offsets.type ? &offsets : nullptr};
    return lf_scan(on->context, self->op, &input, &output, &options);
}

static scanning make_scan(lf_operator op) {
    return (scanning){
        {describe, run, 1, {lf_operator_name(op)}, .thread_rate = THREAD_RATE}, op, .axis = -1};
}

static void read_operator(const char *name, const char *text, void *target) {
    scanning *self = target;
    check_value(name, lf_operator_parse(text, &self->op));
    self->base.labels[0] = lf_operator_name(self->op);
    scanning for_any_input = make_scan(self->op);
    rehearse(&for_any_input.base, LF_I32);
}

static void read_numbered_operator(const char *name, const char *text, void *target) {
    if (isdigit((unsigned char)*text))
        text = lf_operator_name((lf_operator)parse_integer(name, text, LF_SUM, LF_MAX));
    read_operator(name, text, target);
}

static void read_initial(const char *name, const char *text, void *target) {
    if (!item_from_text(LF_F64, text, &(uint64_t){}))
        fail_usage("%s: \"%s\" is not a number such as 2, 0.5 or -inf", name, text);
    *(const char **)target = text;
}

static void add_direction_options(command_line *line, scanning *self) {
    const flag options[] = {
        {"exclusive", 0, nullptr, set_true, &self->exclusive,
         "each result leaves out the item at its own index"},
        {"reverse", 0, nullptr, set_true, &self->reverse, "scan from the last item to the first"},
        {"initial", 0, "NUMBER", read_initial, &self->initial,
         "a value that comes before every row or segment"},
        {},
    };
    add_options(line, options);
}

int scan_command(int argc, char **argv) {
    scanning self = make_scan(LF_SUM);
    file_settings files = {};
    command_line line = {
        .name = "scan",
        .synopsis = "IN [OPTION]...",
        .about =
            "Scans an array along an axis or by segments. IN is a .npy file, a safetensors "
            "file\n(every tensor, or one as FILE:NAME), or raw bytes with --dtype and --shape.",
        .examples = "  lanefold scan counts.npy --exclusive -o starts.npy\n"
                    "  lanefold scan prices.npy --op max --axis 0\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    const flag options[] = {
        {"op", 0, "OP", read_operator, &self, "sum (the default), prod, min, max, and, or, xor"},
        {"axis", 0, "AXIS", read_axis, &self.axis,
         "the axis to scan, negative from the end (default: -1)"},
        {"out-dtype", 0, "TYPE", read_type, &self.result_type,
         "the result's type (default: the input's, but 64 bits for integer\nsums and products)"},
        {},
    };
    add_options(&line, options);
    add_direction_options(&line, &self);
    add_offsets_option(&line, &files.offsets);
    add_file_options(&line, &files, true);
    files.input = *parse_command_line(&line, argc, argv);
    return apply_to_file(&self.base, &files);
}

int profile_scan_command(int argc, char **argv) {
    scanning self = make_scan(LF_SUM);
    command_line line = {
        .name = "profile scan",
        .examples = "  lanefold profile scan -D 1048576,64 -R 0\n"
                    "  lanefold profile scan -D 100000000 --dtype u32 -W u32 --exclusive\n",
    };
    const flag options[] = {
        {"axis", 'R', "AXIS", read_axis, &self.axis, "the axis to scan (default: -1)"},
        {"op", 'O', "OP", read_numbered_operator, &self,
         "sum (the default), prod, min, max, and, or, xor; or 0 to 3"},
        result_type_option(&self.result_type),
        {},
    };
    add_options(&line, options);
    add_direction_options(&line, &self);
    profile_settings settings = {};
    add_offsets_option(&line, &settings.offsets);
    read_profile_settings(&line, argc, argv, &settings);
    settings.for_product = self.op == LF_PROD;
    return profile(&self.base, &settings);
}
