/* lanefold.histogram and lanefold.bincount */
#include "ranges.h"
#include "request.h"

#include <math.h>

#define SHARED_DOC                                                                                 \
    "channel_axis  each index along this axis has a histogram of its own, a row of the result\n"   \
    "count         take [:count] of a 1-D x, with count on its device\n"                           \
    "dtype         of the counts: 'i64', which is the default, 'u64', 'i32' or 'u32'\n"            \
    "out           the array to write"

const char histogram_doc[] =
    "histogram($module, x, bins=10, range=None, *, channel_axis=None, count=None, dtype=None, "
    "out=None)\n--\n\n"
    "Return how many items of x fall in each bin: the counts of numpy.histogram.\n\n"
    "bins          the number of equal bins, or an array of their edges\n"
    "range         (low, high), or such a pair for each channel; None waits for the device to\n"
    "              find the least and the greatest of x\n" SHARED_DOC;

const char bincount_doc[] =
    "bincount($module, x, *, minlength=0, length=None, channel_axis=None, count=None, dtype=None, "
    "out=None)\n--\n\n"
    "Return how often each integer from 0 up occurs in x.\n\n"
    "minlength     the fewest bins; there are more if x needs them, so the call waits\n"
    "length        the number of bins, with no wait; items outside them are left out, as they\n"
    "              are with out\n" SHARED_DOC;

static lf_histogram_options read_options(request *self) {
    return (lf_histogram_options){sizeof(lf_histogram_options),
                                  has(self, CHANNEL_AXIS) ? axis_of(self, CHANNEL_AXIS, 0) : 0,
                                  optional(self, COUNT)};
}

static bool check_bins(int64_t bins, const char *name) {
    return (bins >= 1 && bins <= LF_MAX_BINS) ||
           RAISE(PyExc_ValueError, "%s is %lld, but must be from 1 to %d", name, (long long)bins,
                 LF_MAX_BINS);
}

/* With a wrong axis any layout will do, since the library names it. */
static const lf_tensor *make_counts(request *self, const array *samples, int32_t axis,
                                    int64_t bins) {
    layout wanted = line_of(bins);
    axis += axis < 0 ? samples->tensor.rank : 0;
    if (has(self, CHANNEL_AXIS)) {
        int64_t channels = axis >= 0 && axis < samples->tensor.rank ? samples->shape[axis] : 0;
        wanted = (layout){.rank = 2, .shape = {channels, bins}, .strides = {bins, 1}};
    }
    auto counts = result_of_type(self, LF_I64, wanted);
    if (bins > 0) /* the library takes the number of bins from there */
        (void)STEP(self, check_length(counts, wanted.rank - 1, bins));
    return counts;
}

/* Waits for the least and the greatest sample. Without samples they are 1 and 0, or wider apart. */
static lf_bin_range find_extremes(request *self, const array *samples, const lf_tensor *count) {
    lf_type type = samples->tensor.type;
    lf_bin_range found = {.type = is_float(type) ? LF_F64 : is_signed(type) ? LF_I64 : LF_U64};
    if (array_items(samples) == 0)
        return (lf_bin_range){.low.i64 = 1, .high.i64 = 0, .type = LF_I64};
    const array *both = device_words(self, found.type, 2);
    lf_tensor least = both->tensor, greatest;
    least.rank = 0;
    greatest = least;
    greatest.byte_offset += sizeof(int64_t);
    lf_reduce_options options = {sizeof options, .count = count};
    if (AWAIT(self, both,
              lf_reduce_pair(self->context, LF_MIN, LF_MAX, &samples->tensor, &least, &greatest,
                             &options))) {
        found.low.i64 = self->words[0];
        found.high.i64 = self->words[1];
    }
    return found;
}

static bool is_reversed(const lf_bin_range *range) {
    if (range->type == LF_F64)
        return range->low.f64 > range->high.f64;
    return range->type == LF_I64 ? range->low.i64 > range->high.i64
                                 : range->low.u64 > range->high.u64;
}

static lf_bin_range find_range(request *self, const array *samples, const lf_tensor *count) {
    lf_bin_range range = find_extremes(self, samples, count);
    if (is_reversed(&range))
        return (lf_bin_range){.low.f64 = 0, .high.f64 = 1};
    if (range.type == LF_F64 && !(isfinite(range.low.f64) && isfinite(range.high.f64)))
        (void)STEP(self, RAISE(PyExc_ValueError, "x holds NaN or infinity, so give a range"));
    return range;
}

static PyObject *by_edges(request *self, const array *samples,
                          const lf_histogram_options *options) {
    const array *edges = operand(self, BINS);
    int64_t bins = edges->tensor.rank ? edges->shape[edges->tensor.rank - 1] - 1 : 0;
    (void)STEP(self, (!has(self, RANGE) ||
                      RAISE(PyExc_ValueError, "bins holds edges, so there can be no range")) &&
                         check_bins(bins, "the number of edges, less one,"));
    auto counts = make_counts(self, samples, options->channel_axis, bins);
    return RUN(
        self, lf_histogram_edges(self->context, &samples->tensor, &edges->tensor, counts, options));
}

FUNCTION(histogram) {
    const array *samples = operand(self, X);
    lf_histogram_options options = read_options(self);
    if (!self->failed && self->values[BINS] && entries_in(self->values[BINS]) >= 0)
        return by_edges(self, samples, &options);
    int64_t bins = integer(self, BINS, 10);
    [[gnu::cleanup(range_list_release)]] range_list ranges = {1};
    (void)STEP(self, check_bins(bins, "bins") &&
                         (!has(self, RANGE) || read_ranges(self->values[RANGE], &ranges)));
    if (!has(self, RANGE))
        ranges.only = find_range(self, samples, options.count);
    auto counts = make_counts(self, samples, options.channel_axis, bins);
    return RUN(self, lf_histogram_even(self->context, &samples->tensor,
                                       ranges.each ? ranges.each : &ranges.only, ranges.count,
                                       counts, &options));
}

/* One more than the greatest sample. Taken as unsigned, a negative one is greater than any other,
 * so one reduction checks the signs too. Floats are left for the library to refuse. */
static int64_t bins_needed(request *self, const array *samples, const lf_tensor *count) {
    lf_type type = samples->tensor.type;
    if (is_float(type) || array_items(samples) == 0)
        return is_float(type);
    const array *word = device_words(self, LF_U64, 1);
    lf_tensor input = samples->tensor, greatest = word->tensor;
    input.type = is_signed(type) ? type + (LF_U8 - LF_I8) : type;
    greatest.rank = 0;
    lf_reduce_options options = {sizeof options, .count = count};
    if (!AWAIT(self, word, lf_reduce(self->context, LF_MAX, &input, &greatest, &options)))
        return 0;
    unsigned long long most = (uint64_t)self->words[0];
    if (is_signed(type) && most >> (8 * item_size(type) - 1)) {
        long long least = find_extremes(self, samples, count).low.i64;
        (void)STEP(self, RAISE(PyExc_ValueError, "x holds %lld, but must not be negative", least));
    }
    (void)STEP(self, most < LF_MAX_BINS ||
                         RAISE(PyExc_ValueError, "x holds %llu, but there are at most %d bins",
                               most, LF_MAX_BINS));
    return self->failed ? 0 : (int64_t)most + 1;
}

FUNCTION(bincount) {
    const array *samples = operand(self, X);
    lf_histogram_options options = read_options(self);
    int64_t bins = length_of(self, NEW_LENGTH), fewest = length_of(self, MINLENGTH);
    bool is_fixed = has(self, NEW_LENGTH) || has_out(self);
    (void)STEP(self, (!has(self, NEW_LENGTH) || check_bins(bins, "length")) &&
                         (fewest == 0 || check_bins(fewest, "minlength")) &&
                         (fewest == 0 || !is_fixed ||
                          RAISE(PyExc_ValueError, "minlength cannot go with length or out")));
    if (!is_fixed && (bins = bins_needed(self, samples, options.count)) < fewest)
        bins = fewest;
    auto counts = make_counts(self, samples, options.channel_axis, bins);
    bool has_bins = is_fixed || bins > 0;
    return RUN(self,
               has_bins ? lf_bincount(self->context, &samples->tensor, counts, &options) : LF_OK);
}
