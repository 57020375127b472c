/* Select as an operation, its command and its profiler. */
#include "arguments/comparison.h"
#include "base/fail.h"
#include "commands/commands.h"
#include "profile/profile.h"
#include "run/apply.h"
#include "run/choice.h"

#include <lanefold/select.h>

static const double THREAD_RATE = 2e9; /* items a second */

enum { VALUES, INDICES };
enum { TESTED }; /* the other input: a mask, or else what a comparison reads */

typedef struct selecting {
    operation base;
    result_choice results;
    comparison where; /* without one there is a mask */
    lf_mask mask_form;
    lf_type index_type;
} selecting;

/* The array whose shape is that of the items. The input's further axes belong to one item. */
static const array *tested_array(const selecting *self, const operands *arrays) {
    const array *other = &arrays->others[TESTED];
    return other->type && (self->where.sign || !self->mask_form.bits) ? other : &arrays->input;
}

static const char *describe(const operation *base, operands *arrays) {
    const selecting *self = (const selecting *)base;
    const array *input = &arrays->input;
    if (!self->where.sign && !arrays->others[TESTED].type)
        arrays->others[TESTED] = array_like(input, LF_BOOL);
    const array *tested = tested_array(self, arrays);
    array values = {input->type, 1, {1}};
    for (int32_t axis = 0; axis < input->rank; axis++)
        if (axis < tested->rank)
            values.shape[0] *= input->shape[axis];
        else if (values.rank < LF_MAX_RANK)
            values.shape[values.rank++] = input->shape[axis];
    describe_chosen(&self->results, (array[]){values, {self->index_type, 1, {*values.shape}}},
                    arrays);
    return self->where.sign ? compared_item(&self->where, tested->type, &(uint64_t){}) : nullptr;
}

static lf_status run(const operation *base, const processor *on, const operands *arrays) {
    const selecting *self = (const selecting *)base;
    lf_tensor items = array_view(&arrays->input, on->device);
    lf_tensor tested = array_view(&arrays->others[TESTED], on->device);
    lf_tensor flags = array_view(&arrays->others[VALID_FLAGS], on->device);
    lf_tensor count = array_view(&arrays->count, on->device);
    lf_select_options options = {sizeof options, .valid = mask_of(self->mask_form, &flags)};
    lf_condition condition = {mask_of(self->mask_form, &tested)};
    uint64_t bits;
    if (self->where.sign) {
        compared_item(&self->where, tested_array(self, arrays)->type, &bits);
        condition = (lf_condition){.comparison = self->where.sign, .value = &bits};
        options.compared = tested.type ? &tested : nullptr;
    }
    chosen_views results;
    view_chosen(&self->results, arrays, on->device, &results);
    return lf_select(on->context, &items, &condition, results.of[VALUES], results.of[INDICES],
                     &count, &options);
}

static selecting make_selecting(void) {
    return (selecting){{describe, run, .thread_rate = THREAD_RATE},
                       {{"values", "indices"}, .counted = {true, true}, .chosen[VALUES] = true},
                       .index_type = LF_I64};
}

static void add_select_options(command_line *line, selecting *self) {
    const flag options[] = {
        {"where", 0, "TEST", read_comparison, &self->where,
         "keep the items that pass a test such as '> 0.5' or 'gt 0.5':\n"
         "< <= > >= == != or lt le gt ge eq ne, and a number"},
        {"results", 0, "LIST", read_results, &self->results,
         "values (the default), their row-major indices, or both"},
        {"index-dtype", 0, "TYPE", read_index_type, &self->index_type, "i32, or i64 (the default)"},
        {},
    };
    add_options(line, options);
}

int select_command(int argc, char **argv) {
    selecting self = make_selecting();
    file_settings files = {};
    const char *mask = nullptr, *by = nullptr;
    command_line line = {
        .name = "select",
        .synopsis = "IN --mask FILE|--where TEST [OPTION]...",
        .about =
            "Gives the items that a mask or a comparison picks, in row-major order. If the mask\n"
            "has fewer axes than IN, it picks whole rows." INPUT_HELP,
        .examples = "  lanefold select prices.npy --where '>= 100'\n"
                    "  lanefold select points.npy --mask inside.npy -o kept.npy\n"
                    "  lanefold select counts.npy --where '!= 0' --results indices\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    const flag options[] = {
        {"mask", 0, "FILE", read_text, &mask, "keep the items whose bool or byte here is not 0"},
        {"by", 0, "FILE", read_text, &by, "--where tests these items in place of IN's"},
        {},
    };
    add_options(&line, options);
    add_select_options(&line, &self);
    add_mask_options(&line, &files, &self.mask_form);
    add_file_options(&line, &files, true);
    files.input = *parse_command_line(&line, argc, argv);
    if (!mask == !self.where.sign)
        fail_usage(mask ? "--mask and --where are both given; choose one"
                        : "select needs --mask FILE, or a test as in --where '> 0'");
    if (mask && by)
        fail_usage("--by needs --where");
    files.others[TESTED] = mask ? mask : by;
    files.is_mask[TESTED] = mask;
    check_mask_options(&files);
    apply_choice(&self.results, &self.base);
    return apply_to_file(&self.base, &files);
}

int profile_select_command(int argc, char **argv) {
    selecting self = make_selecting();
    command_line line = {
        .name = "profile select",
        .examples = "  lanefold profile select -D 100000000              by a generated mask\n"
                    "  lanefold profile select -D 100000000 --where '> 4.9'\n",
    };
    add_select_options(&line, &self);
    profile_settings settings = {};
    read_profile_settings(&line, argc, argv, &settings);
    apply_choice(&self.results, &self.base);
    return profile(&self.base, &settings);
}
