/* Unique as an operation, its command and its profiler. */
#include "base/fail.h"
#include "commands/commands.h"
#include "profile/profile.h"
#include "run/apply.h"
#include "run/choice.h"

#include <lanefold/unique.h>

static const double SORTING_RATE = 2e8, NEIGHBOUR_RATE = 2e9; /* keys a second on a thread */

enum { VALUES, INDICES, INVERSE, COUNTS };

typedef struct distinction {
    operation base;
    result_choice results;
    bool neighbours;
    lf_type index_type;
} distinction;

static const char *describe(const operation *base, operands *arrays) {
    const distinction *self = (const distinction *)base;
    array values = {arrays->input.type, 1, {(int64_t)array_items(&arrays->input)}};
    array numbers = array_like(&values, self->index_type);
    array all[] = {values, numbers, array_like(&arrays->input, self->index_type), numbers};
    describe_chosen(&self->results, all, arrays);
    return nullptr;
}

static lf_status run(const operation *base, const processor *on, const operands *arrays) {
    const distinction *self = (const distinction *)base;
    lf_tensor keys = array_view(&arrays->input, on->device);
    lf_tensor count = array_view(&arrays->count, on->device);
    chosen_views results;
    view_chosen(&self->results, arrays, on->device, &results);
    if (self->neighbours)
        return lf_run_length_encode(on->context, &keys, results.of[VALUES], results.of[COUNTS],
                                    nullptr, &count, nullptr);
    return lf_unique(on->context, &keys, results.of[VALUES], results.of[INDICES],
                     results.of[INVERSE], results.of[COUNTS], count.type ? &count : nullptr,
                     nullptr);
}

static distinction make_distinction(void) {
    return (distinction){{describe, run},
                         {{"values", "indices", "inverse", "counts"},
                          .counted = {[VALUES] = true, [INDICES] = true, [COUNTS] = true},
                          .chosen[VALUES] = true},
                         .index_type = LF_I64};
}

static void add_unique_options(command_line *line, distinction *self) {
    const flag options[] = {
        {"results", 0, "LIST", read_results, &self->results,
         "any of values (the default); indices, where each first occurs;\n"
         "inverse, each item's place among the values; and counts"},
        {"neighbours", 0, nullptr, set_true, &self->neighbours,
         "do not sort: give the values and counts of runs of equal neighbours"},
        {"index-dtype", 0, "TYPE", read_index_type, &self->index_type, "i32, or i64 (the default)"},
        {},
    };
    add_options(line, options);
}

static void finish_options(distinction *self) {
    if (self->neighbours && (self->results.chosen[INDICES] || self->results.chosen[INVERSE]))
        fail_usage("--neighbours gives values and counts, and neither indices nor an inverse");
    self->base.thread_rate = self->neighbours ? NEIGHBOUR_RATE : SORTING_RATE;
    apply_choice(&self->results, &self->base);
}

int unique_command(int argc, char **argv) {
    distinction self = make_distinction();
    file_settings files = {};
    command_line line = {
        .name = "unique",
        .synopsis = "IN [OPTION]...",
        .about =
            "Gives the distinct items of an array in rising order. All NaNs are one value, and\n"
            "-0 equals +0." INPUT_HELP,
        .examples = "  lanefold unique labels.npy --results values,counts\n"
                    "  lanefold unique tokens.npy --results values,inverse -o coded.safetensors\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    add_unique_options(&line, &self);
    add_file_options(&line, &files, true);
    files.input = *parse_command_line(&line, argc, argv);
    finish_options(&self);
    return apply_to_file(&self.base, &files);
}

int profile_unique_command(int argc, char **argv) {
    distinction self = make_distinction();
    command_line line = {
        .name = "profile unique",
        .examples = "  lanefold profile unique -D 16777216 --dtype u16 --results values,counts\n",
    };
    add_unique_options(&line, &self);
    profile_settings settings = {};
    read_profile_settings(&line, argc, argv, &settings);
    finish_options(&self);
    return profile(&self.base, &settings);
}
