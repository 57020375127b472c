/* Sort as an operation, its command and its profiler. */
#include "base/fail.h"
#include "commands/commands.h"
#include "profile/profile.h"
#include "run/apply.h"
#include "run/offsets.h"

#include <lanefold/sort.h>

static const double THREAD_RATE = 2e8; /* keys a second */

typedef struct sorting {
    operation base;
    lf_sort_options options;
    bool argsort, pairs, with_keys;
    lf_type index_type;
    lf_type value_type; /* of the values that the profiler generates */
} sorting;

static const char *describe(const operation *base, operands *arrays) {
    const sorting *self = (const sorting *)base;
    array *values = arrays->others, *last = &arrays->results[base->result_count - 1];
    arrays->results[0] = array_like(&arrays->input, arrays->input.type);
    if (self->value_type)
        *values = array_like(&arrays->input, self->value_type);
    if (self->pairs)
        *last = array_like(values, values->type);
    if (self->argsort)
        *last = array_like(&arrays->input, self->index_type ? self->index_type : LF_I64);
    return nullptr;
}

static lf_status run(const operation *base, const processor *on, const operands *arrays) {
    const sorting *self = (const sorting *)base;
    lf_tensor keys = array_view(&arrays->input, on->device);
    lf_tensor values = array_view(arrays->others, on->device);
    lf_tensor offsets = array_view(&arrays->offsets, on->device);
    lf_tensor first = array_view(arrays->results, on->device);
    lf_tensor last = array_view(&arrays->results[base->result_count - 1], on->device);
    const lf_tensor *sorted = self->with_keys ? &first : nullptr;
    lf_sort_options options = self->options;
    options.offsets = offsets.type ? &offsets : nullptr;
    if (self->argsort)
        return lf_argsort(on->context, &keys, sorted, &last, &options);
    if (self->pairs)
        return lf_sort_pairs(on->context, &keys, &values, sorted, &last, &options);
    return lf_sort(on->context, &keys, &first, &options);
}

static sorting make_sort(void) {
    return (sorting){{describe, run, .thread_rate = THREAD_RATE},
                     {sizeof(lf_sort_options), .axis = -1}};
}

static void choose_results(sorting *self, bool pairs) {
    self->pairs = pairs;
    if (self->argsort && pairs)
        fail_usage("--argsort and --values are both given; choose one");
    if (self->index_type && !self->argsort)
        fail_usage("--index-dtype needs --argsort");
    operation *base = &self->base;
    if (self->with_keys || !(self->argsort || pairs))
        base->labels[base->result_count++] = "sorted";
    if (self->argsort || pairs)
        base->labels[base->result_count++] = pairs ? "values" : "argsort";
}

static void read_bits(const char *name, const char *text, void *target) {
    lf_sort_options *options = target;
    word_list list = split_list(name, text, ",:");
    if (list.count != 2)
        fail_usage("%s takes begin,end, but \"%s\" is not two numbers", name, text);
    options->begin_bit = (int32_t)parse_integer(name, list.words[0], 0, 63);
    options->end_bit = (int32_t)parse_integer(name, list.words[1], options->begin_bit + 1, 64);
}

static void add_sort_options(command_line *line, sorting *self, char axis_letter) {
    const flag options[] = {
        {"axis", axis_letter, "AXIS", read_axis, &self->options.axis,
         "the axis to sort along, negative from the end (default: -1)"},
        {"descending", 0, nullptr, set_true, &self->options.descending,
         "largest first, after any NaNs"},
        {"bits", 0, "BEGIN,END", read_bits, &self->options,
         "compare integers by their bits from BEGIN up to END alone"},
        {"argsort", 0, nullptr, set_true, &self->argsort,
         "give the index that each sorted key had along the axis"},
        {"index-dtype", 0, "TYPE", read_index_type, &self->index_type, "i32, or i64 (the default)"},
        {"with-keys", 0, nullptr, set_true, &self->with_keys,
         "give the sorted keys beside the indices or values"},
        {},
    };
    add_options(line, options);
}

int sort_command(int argc, char **argv) {
    sorting self = make_sort();
    file_settings files = {};
    command_line line = {
        .name = "sort",
        .synopsis = "IN [OPTION]...",
        .about = "Sorts an array along an axis or by segments. Equal keys keep their order, and "
                 "NaNs\ncome last. IN is a .npy file, a safetensors file (every tensor, or one as "
                 "FILE:NAME),\nor raw bytes with --dtype and --shape.",
        .examples = "  lanefold sort prices.npy -o sorted.npy\n"
                    "  lanefold sort scores.npy --argsort --descending --axis 0\n"
                    "  lanefold sort times.npy --values points.npy -o points_by_time.npy\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    const flag options[] = {
        {"values", 0, "FILE", read_text, files.others,
         "give these in the keys' order; further axes may follow the keys'"},
        {},
    };
    add_sort_options(&line, &self, 0);
    add_options(&line, options);
    add_offsets_option(&line, &files.offsets);
    add_file_options(&line, &files, true);
    files.input = *parse_command_line(&line, argc, argv);
    choose_results(&self, files.others[0] != nullptr);
    return apply_to_file(&self.base, &files);
}

int profile_sort_command(int argc, char **argv) {
    sorting self = make_sort();
    command_line line = {
        .name = "profile sort",
        .examples = "  lanefold profile sort -D 16777216 --dtype u32 --values u32 --with-keys\n"
                    "  lanefold profile sort -D 4096,1000 -R 1 --argsort --half\n",
    };
    const flag options[] = {
        {"values", 0, "TYPE", read_type, &self.value_type, "move values of this type"},
        {},
    };
    add_sort_options(&line, &self, 'R');
    add_options(&line, options);
    profile_settings settings = {};
    add_offsets_option(&line, &settings.offsets);
    read_profile_settings(&line, argc, argv, &settings);
    choose_results(&self, self.value_type != LF_TYPE_DEFAULT);
    return profile(&self.base, &settings);
}
