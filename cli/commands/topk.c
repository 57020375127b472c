/* Top-k as an operation, its command and its profiler. */
#include "base/common.h"
#include "base/fail.h"
#include "commands/commands.h"
#include "files/output.h"
#include "profile/profile.h"
#include "run/apply.h"
#include "run/choice.h"
#include "run/offsets.h"

#include <lanefold/topk.h>

#include <string.h>

static const double THREAD_RATE = 2e9; /* keys a second */

enum { VALUES, INDICES };

typedef struct ranking {
    operation base;
    result_choice results;
    int64_t k; /* -1 until it is given */
    int32_t axis;
    bool smallest, kth;
    lf_type index_type;
} ranking;

/* An axis or a k that is wrong still gives some shape, so that the library names it. */
static array plan_values(const ranking *self, const operands *arrays) {
    array values = array_like(&arrays->input, arrays->input.type);
    if (arrays->offsets.type)
        return (array){
            values.type, self->kth ? 1 : 2, {MAX(*arrays->offsets.shape - 1, 0), self->k}};
    if (values.rank == 0 && !self->kth) /* a line of one key */
        return (array){values.type, 1, {self->k > 0}};
    int32_t axis = self->axis + (self->axis < 0 ? values.rank : 0);
    if (axis < 0 || axis >= values.rank)
        return values;
    values.shape[axis] = MIN(values.shape[axis], self->k);
    if (self->kth)
        memmove(&values.shape[axis], &values.shape[axis + 1],
                (size_t)(--values.rank - axis) * sizeof *values.shape);
    return values;
}

static const char *describe(const operation *base, operands *arrays) {
    const ranking *self = (const ranking *)base;
    array values = plan_values(self, arrays);
    describe_chosen(&self->results, (array[]){values, array_like(&values, self->index_type)},
                    arrays);
    return array_shape_is_valid(&values) ? nullptr : "k places for each segment overflow 2^56";
}

static lf_status run(const operation *base, const processor *on, const operands *arrays) {
    const ranking *self = (const ranking *)base;
    lf_tensor keys = array_view(&arrays->input, on->device);
    lf_tensor offsets = array_view(&arrays->offsets, on->device);
    lf_topk_options options = {sizeof options, self->axis, !self->smallest,
                               offsets.type ? &offsets : nullptr};
    chosen_views results;
    view_chosen(&self->results, arrays, on->device, &results);
    return (self->kth ? lf_kth : lf_topk)(on->context, &keys, self->k, results.of[VALUES],
                                          results.of[INDICES], &options);
}

static ranking make_ranking(void) {
    return (ranking){{describe, run, .thread_rate = THREAD_RATE},
                     {{"values", "indices"}, .chosen = {true, true}},
                     .k = -1,
                     .axis = -1,
                     .index_type = LF_I64};
}

static void read_k(const char *name, const char *text, void *target) {
    *(int64_t *)target = parse_integer(name, text, 0, INT64_MAX);
}

static void add_topk_options(command_line *line, ranking *self, char axis_letter) {
    const flag options[] = {
        {"k", 'k', "NUMBER", read_k, &self->k, "how many items to give from each row or segment"},
        {"axis", axis_letter, "AXIS", read_axis, &self->axis,
         "the axis of the rows, negative from the end (default: -1)"},
        {"smallest", 0, nullptr, set_true, &self->smallest,
         "the smallest items, not the largest; NaNs are the largest"},
        {"kth", 0, nullptr, set_true, &self->kth, "only the last of the k items, without the axis"},
        {"results", 0, "LIST", read_results, &self->results,
         "values, indices or both, which is the default; but values alone\n"
         "for an output file that holds one array"},
        {"index-dtype", 0, "TYPE", read_index_type, &self->index_type, "i32, or i64 (the default)"},
        {},
    };
    add_options(line, options);
}

static void finish_options(ranking *self, const command_line *line) {
    if (self->k < 0)
        fail_usage("%s needs the number of items, as in -k 10", line->name);
    if (self->kth && self->k == 0)
        fail_usage("--kth counts from 1, so -k cannot be 0");
    apply_choice(&self->results, &self->base);
}

int topk_command(int argc, char **argv) {
    ranking self = make_ranking();
    file_settings files = {};
    command_line line = {
        .name = "topk",
        .synopsis = "IN -k NUMBER [OPTION]...",
        .about =
            "Gives the k largest items of each row or segment in order, and their indices. Of\n"
            "equal items the earliest come first." INPUT_HELP,
        .examples = "  lanefold topk logits.npy -k 5\n"
                    "  lanefold topk distances.npy -k 10 --smallest --results indices -o near.npy\n"
                    "  lanefold topk year.npy -k 183 --kth --axis 0\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    add_topk_options(&line, &self, 0);
    add_offsets_option(&line, &files.offsets);
    add_file_options(&line, &files, true);
    files.input = *parse_command_line(&line, argc, argv);
    if (files.output && !self.results.given && !output_holds_several(files.output))
        self.results.chosen[INDICES] = false;
    finish_options(&self, &line);
    return apply_to_file(&self.base, &files);
}

int profile_topk_command(int argc, char **argv) {
    ranking self = make_ranking();
    command_line line = {
        .name = "profile topk",
        .examples = "  lanefold profile topk -D 256,128000 -k 50 --bf16\n",
    };
    add_topk_options(&line, &self, 'R');
    profile_settings settings = {};
    add_offsets_option(&line, &settings.offsets);
    read_profile_settings(&line, argc, argv, &settings);
    finish_options(&self, &line);
    return profile(&self.base, &settings);
}
