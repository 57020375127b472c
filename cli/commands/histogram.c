/* Histogram as an operation, its command and its profiler. */
#include "arguments/bins.h"
#include "base/fail.h"
#include "base/item.h"
#include "commands/commands.h"
#include "profile/profile.h"
#include "run/apply.h"
#include "run/bins.h"
#include "run/choice.h"

static const double THREAD_RATE = 1e9; /* samples a second */

enum { COUNTS, EDGES };
enum { USUAL_BINS = 10, NO_CHANNELS = INT32_MAX };

typedef struct binning {
    operation base;
    result_choice results;
    int64_t bins; /* 0 until it is given */
    range_choice range;
    edge_choice edges;
    bool bincount;
    int32_t channel_axis;
    lf_type count_type;
} binning;

static const char *describe(const operation *base, operands *arrays) {
    const binning *self = (const binning *)base;
    const array *samples = &arrays->input;
    array *edges = arrays->others;
    if (self->edges.typed.type)
        *edges = self->edges.typed;
    int64_t bins = !edges->type ? self->bins : edges->rank ? edges->shape[edges->rank - 1] - 1 : 0;
    if (bins < 1)
        return "--edges needs two edges or more";
    array counts = {self->count_type, 1, {bins}};
    if (self->channel_axis != NO_CHANNELS) { /* the library names an axis that is wrong */
        int32_t axis = self->channel_axis + (self->channel_axis < 0 ? samples->rank : 0);
        counts.rank = 2;
        counts.shape[0] = axis >= 0 && axis < samples->rank ? samples->shape[axis] : 0;
        counts.shape[1] = bins;
    }
    array equal_edges = {edge_type_for(samples->type), 1, {bins + 1}};
    describe_chosen(&self->results, (array[]){counts, equal_edges}, arrays);
    return array_shape_is_valid(&counts) ? nullptr : "the bins of all channels overflow 2^56";
}

static lf_status run(const operation *base, const processor *on, const operands *arrays) {
    const binning *self = (const binning *)base;
    lf_tensor samples = array_view(&arrays->input, on->device);
    lf_tensor edges = array_view(arrays->others, on->device);
    lf_histogram_options options = {sizeof options,
                                    self->channel_axis == NO_CHANNELS ? 0 : self->channel_axis};
    chosen_views results;
    view_chosen(&self->results, arrays, on->device, &results);
    if (edges.type)
        return lf_histogram_edges(on->context, &samples, &edges, results.of[COUNTS], &options);
    if (self->bincount)
        return lf_bincount(on->context, &samples, results.of[COUNTS], &options);
    lf_bin_range range = self->range.range;
    lf_status status = self->range.given ? LF_OK : find_range(on, &arrays->input, &range);
    if (status == LF_OK && results.of[COUNTS])
        status = lf_histogram_even(on->context, &samples, &range, 1, results.of[COUNTS], &options);
    if (status == LF_OK && results.of[EDGES])
        status = write_edges(on, &range, results.of[EDGES]);
    return status;
}

static binning make_binning(void) {
    return (binning){{describe, run, .thread_rate = THREAD_RATE},
                     {{"counts", "edges"}, .chosen[COUNTS] = true},
                     .channel_axis = NO_CHANNELS,
                     .count_type = LF_I64};
}

static void read_count_type(const char *name, const char *text, void *target) {
    lf_type *type = target;
    read_type(name, text, type);
    if (is_float(*type) || width_of(*type) < 32)
        fail_usage("%s must be i32, u32, i64 or u64, not %s", name, lf_type_name(*type));
}

static void add_histogram_options(command_line *line, binning *self) {
    const flag options[] = {
        {"bins", 0, "NUMBER", read_bin_count, &self->bins, "how many equal bins (default: 10)"},
        {"range", 0, "LOW,HIGH", read_range, &self->range,
         "where they start and end (default: the least and greatest item)"},
        {"edges", 0, "LIST|FILE", read_edges, &self->edges,
         "bins between these edges, which never fall, in place of equal ones"},
        {"bincount", 0, nullptr, set_true, &self->bincount,
         "bin i holds the integers that equal i; needs --bins"},
        {"channel-axis", 0, "AXIS", read_axis, &self->channel_axis,
         "a histogram for each index along this axis"},
        {"results", 0, "LIST", read_results, &self->results,
         "counts (the default), the edges of equal bins, or both"},
        {"out-dtype", 0, "TYPE", read_count_type, &self->count_type,
         "the counts' type: i64 (the default), u64, i32 or u32"},
        {},
    };
    add_options(line, options);
}

static void finish_options(binning *self) {
    bool has_edges = self->edges.file || self->edges.typed.type;
    if (has_edges && (self->bins || self->range.given || self->bincount))
        fail_usage("--edges defines the bins, so it takes no --bins, --range or --bincount");
    if (self->bincount && (!self->bins || self->range.given))
        fail_usage("--bincount needs --bins, and takes no --range");
    if ((has_edges || self->bincount) && self->results.chosen[EDGES])
        fail_usage("--results edges is for equal bins, not for --edges or --bincount");
    self->bins = self->bins ? self->bins : USUAL_BINS;
    apply_choice(&self->results, &self->base);
}

int histogram_command(int argc, char **argv) {
    binning self = make_binning();
    file_settings files = {};
    command_line line = {
        .name = "histogram",
        .synopsis = "IN [OPTION]...",
        .about =
            "Counts the items in each bin. A bin holds its left edge, and the last its right edge\n"
            "too. NaNs are left out." INPUT_HELP,
        .examples = "  lanefold histogram weights.npy --bins 20 --results counts,edges\n"
                    "  lanefold histogram ages.npy --edges 0,18,65,inf\n"
                    "  lanefold histogram photo.npy --bincount --bins 256 --channel-axis -1\n",
        .least_operands = 1,
        .most_operands = 1,
    };
    add_histogram_options(&line, &self);
    add_file_options(&line, &files, true);
    files.input = *parse_command_line(&line, argc, argv);
    finish_options(&self);
    files.others[0] = self.edges.file;
    int status = apply_to_file(&self.base, &files);
    array_free(&self.edges.typed);
    return status;
}

int profile_histogram_command(int argc, char **argv) {
    binning self = make_binning();
    command_line line = {
        .name = "profile histogram",
        .examples = "  lanefold profile histogram -D 100000000 --bins 256 --range -5,5\n"
                    "  lanefold profile histogram -D 4096,4096,3 --dtype u8 --bincount --bins 256"
                    " --channel-axis 2\n",
    };
    add_histogram_options(&line, &self);
    profile_settings settings = {};
    read_profile_settings(&line, argc, argv, &settings);
    finish_options(&self);
    if (self.edges.file)
        fail_usage("profile histogram takes --edges as a list or a text file");
    int status = profile(&self.base, &settings);
    array_free(&self.edges.typed);
    return status;
}
