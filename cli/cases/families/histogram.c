/* The cases of lf_histogram_even, lf_histogram_edges and lf_bincount. */
#include "base/memory.h"
#include "cases/keys.h"
#include "cases/operators.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { EVEN, GIVEN, BINCOUNT };
enum { MOST_RANGES = 20 };

/* A basic shape's choice is its bins. */
static constexpr operand EDGES = THIRD_INPUT;

typedef struct counting {
    lf_histogram_options options;
    bounds bounds;
    key_pattern pattern;
    int64_t bins, channels, range_count;
    lf_bin_range ranges[MOST_RANGES];
} counting;

static bool is_signed(lf_type type) { return kind_of(type) == KIND_SIGNED; }

static int64_t extended(lf_type type, uint64_t bits) {
    size_t spare = 64 - width_of(type);
    return is_signed(type) ? (int64_t)(bits << spare) >> spare : (int64_t)bits;
}

static long double value_of(lf_type type, uint64_t bits) {
    if (is_float(type))
        return item_to_double(type, bits);
    if (type == LF_BOOL)
        return bits != 0;
    return is_signed(type) ? (long double)extended(type, bits) : (long double)bits;
}

/* A sample's bits, so that edges lie among the samples and on some. */
static uint64_t draw_sample(generator *random, const test_case *self) {
    int64_t capacity = self->layouts[INPUT].capacity;
    if (self->imagined || capacity == 0)
        return random_bits(random) >> (64 - width_of(self->type));
    return item_at(self->type, self->contents[INPUT], random_between(random, 0, capacity - 1));
}

static lf_bin_range draw_range(generator *random, const test_case *self, int64_t bins) {
    static const double usual[][2] = {{0, 1},       {-4, 4},          {-100, 100}, {0, 256},
                                      {-0.5, 99.5}, {-1e300, 1e300},  {0, 0x1p64}, {1, 1 + 0x1p-20},
                                      {0, 0x1p32},  {-0x1p63, 0x1p63}};
    uint64_t ends[] = {draw_sample(random, self), draw_sample(random, self)};
    bool falls = value_of(self->type, ends[0]) > value_of(self->type, ends[1]);
    double low = (double)value_of(self->type, ends[falls]);
    double high = (double)value_of(self->type, ends[!falls]);
    if (one_in(random, 8))
        return (lf_bin_range){{-(double)bins}, {(double)(bins << random_between(random, 0, 2))}};
    if (self->basic || one_in(random, 3) || !isfinite(high - low)) {
        const double *pair = usual[self->basic ? 2 : random_between(random, 0, LENGTH(usual) - 1)];
        return (lf_bin_range){{pair[0]}, {pair[1]}};
    }
    if (kind_of(self->type) > KIND_UNSIGNED || one_in(random, 4))
        return (lf_bin_range){{low}, {high}};
    return (lf_bin_range){{.i64 = extended(self->type, ends[falls])},
                          {.i64 = extended(self->type, ends[!falls])},
                          is_signed(self->type) ? LF_I64 : LF_U64};
}

typedef struct edge {
    long double value;
    uint64_t bits;
} edge;

static int compare_edges(const void *a, const void *b) {
    long double left = ((const edge *)a)->value, right = ((const edge *)b)->value;
    return (left > right) - (left < right);
}

/* Some samples, in the edges' type and in order. Long rows repeat theirs. */
static void fill_edges(generator *random, test_case *self, int64_t first, int64_t stride,
                       int64_t length) {
    lf_type type = self->layouts[EDGES].type;
    int64_t count = MIN(length, 3000);
    edge *edges = allocated(malloc((size_t)count * sizeof *edges));
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = draw_sample(random, self);
        double value = (double)value_of(self->type, bits);
        if (type != self->type || isnan(value))
            bits = item_from(type, isnan(value)     ? 0
                                   : is_float(type) ? value + (double)one_in(random, 4) / 3
                                                    : trunc(fmax(fmin(value, 9e18), -9e18)));
        edges[i] = (edge){value_of(type, bits), bits};
    }
    qsort(edges, (size_t)count, sizeof *edges, compare_edges);
    for (int64_t i = 0; i < length; i++)
        set_item(type, self->contents[EDGES], first + i * stride, edges[i * count / length].bits);
    free(edges);
}

static void draw_edges(generator *random, test_case *self, const counting *call) {
    layout *edges = &self->layouts[EDGES];
    bool each = self->layouts[OUTPUT].rank == 2 && call->channels < 1000 && one_in(random, 2);
    bool own_type = !is_storage_format(self->type) && one_in(random, 2);
    *edges = (layout){all_types[random_between(random, 0, ORDINARY_TYPE_COUNT - 1)], 1 + each};
    edges->type = own_type ? self->type : edges->type;
    edges->shape[0] = call->channels;
    edges->shape[each] = call->bins + 1;
    draw_strides(random, false, ANY_LAYOUT, edges);
    if (allocate_operand(self, EDGES))
        for (int64_t row = 0; row < (each ? call->channels : 1); row++)
            fill_edges(random, self, edges->start + row * edges->strides[0], edges->strides[each],
                       call->bins + 1);
}

static int64_t draw_bins(generator *random, const test_case *self, int64_t channels) {
    int64_t most = self->imagined || self->name.size == HUGE_SIZE ? LF_MAX_BINS
                   : self->name.size == LARGE                     ? 1 << 21
                                                                  : 1 << 18;
    most = MAX(most / MAX(channels, 1), 3);
    int64_t bins = random_magnitude(random, one_in(random, 4) ? most : MIN(most, 2000));
    bins = one_in(random, 8) ? random_between(random, most / 8 + 1, most) : bins;
    return one_in(random, 3) ? 1LL << (63 - __builtin_clzll((uint64_t)bins)) : bins;
}

/* Many bins are slow to emulate, so only a few types have them. */
static int64_t basic_bins(const test_case *self) {
    bool many = self->type == LF_F32 || self->type == LF_F64 || self->type == LF_I32;
    return many ? self->basic->choice : MIN(self->basic->choice, 700);
}

static void draw_shapes(generator *random, test_case *self, counting *call) {
    static const lf_type count_types[] = {LF_I64, LF_I64, LF_I32, LF_U32, LF_U64};
    layout *samples = &self->layouts[INPUT], *counts = &self->layouts[OUTPUT];
    if (self->basic) {
        draw_input(random, -1, self);
    } else {
        do {
            free(self->contents[BOUNDS]);
            self->contents[BOUNDS] = nullptr;
            self->layouts[BOUNDS] = (layout){};
            call->bounds = (bounds){};
            draw_bounded_input(random, false, self, &call->bounds);
        } while (call->bounds.extent == BY_OFFSETS);
    }
    int32_t rank = samples->rank;
    bool channels = self->basic ? rank == 2 : rank && !call->bounds.extent && one_in(random, 2);
    int32_t axis = !channels     ? 0
                   : self->basic ? self->basic->axis
                                 : (int32_t)random_between(random, -rank, rank - 1);
    call->options = (lf_histogram_options){sizeof call->options, axis};
    call->channels = channels ? samples->shape[axis < 0 ? axis + rank : axis] : 1;
    call->bins = self->basic ? basic_bins(self) : draw_bins(random, self, call->channels);
    *counts = (layout){PICK(random, count_types), 1 + channels, {call->channels}};
    counts->shape[channels] = call->bins;
}

static void draw(generator *random, test_case *self) {
    counting *call = self->options;
    if (!self->basic && one_in(random, 24))
        self->type = all_types[random_between(random, PADDED_TYPES_START, TYPE_COUNT - 1)];
    if (self->operation == BINCOUNT && is_float(self->type))
        self->type = unsigned_type(MAX(width_of(self->type), 8));
    draw_shapes(random, self, call);
    self->names[INPUT] = "samples";
    self->names[EDGES] = "edges";
    self->names[OUTPUT] = "counts";
    draw_contents(random, (contents_wanted){DATA_ORDINARY, draw_neatness(random, self)}, self);
    int64_t capacity = self->imagined ? 0 : self->layouts[INPUT].capacity;
    if (!self->basic && one_in(random, 2)) {
        call->pattern = (key_pattern)random_between(random, KEYS_UNIFORM, KEY_PATTERNS - 1);
        arrange_keys(random, call->pattern, self->rarity, self->type, self->contents[INPUT],
                     capacity);
    }
    if (self->operation == BINCOUNT && !one_in(random, 4))
        for (int64_t i = 0; i < capacity; i++)
            set_item(self->type, self->contents[INPUT], i,
                     item_at(self->type, self->contents[INPUT], i) % (uint64_t)(call->bins + 1));
    if (self->operation == GIVEN)
        draw_edges(random, self, call);
    bool each = call->channels <= MOST_RANGES && one_in(random, 2);
    call->range_count = self->operation != EVEN ? 0 : each ? call->channels : 1;
    for (int64_t i = 0; i < call->range_count; i++)
        call->ranges[i] = draw_range(random, self, call->bins);
}

static void print_options(const test_case *self, FILE *line) {
    const counting *call = self->options;
    const lf_bin_range *range = call->ranges;
    print_bounds(&call->bounds, line);
    fprintf(line, " channel_axis=%d", call->options.channel_axis);
    lf_type type = range->type ? range->type : LF_F64;
    if (call->range_count)
        fprintf(line, " ranges=%" PRId64 " first=%s..%s", call->range_count,
                item_to_text(type, range->low.u64).text, item_to_text(type, range->high.u64).text);
    fprintf(line, " pattern=%s", key_pattern_names[call->pattern]);
}

static lf_status count(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    const counting *call = self->options;
    const lf_tensor *samples = &tensors[INPUT], *counts = &tensors[OUTPUT];
    lf_histogram_options options = call->options;
    options.count = bounds_if(BY_COUNT, &call->bounds, tensors);
    if (self->operation == EVEN)
        return lf_histogram_even(context, samples, call->ranges, call->range_count, counts,
                                 &options);
    if (self->operation == GIVEN)
        return lf_histogram_edges(context, samples, &tensors[EDGES], counts, &options);
    return lf_bincount(context, samples, counts, &options);
}

static size_t scratch(const test_case *self) {
    const counting *call = self->options;
    return 3 * (size_t)item_count(&self->layouts[INPUT]) + 20 * (size_t)call->bins;
}

const family histogram_cases = {
    .name = "histogram",
    .operations = {[EVEN] = "even", [GIVEN] = "edges", [BINCOUNT] = "bincount"},
    .types = all_types,
    .type_count = WHOLE_BYTE_TYPE_COUNT,
    .favoured_types = 7,
    .share = 1,
    .huge_divisor = 16,
    .shapes =
        {
            {{6000}, .choice = 100},
            {{500, 3}, .axis = 1, .choice = 16},
            {{1000}, .choice = 200000},
        },
    .option_bytes = sizeof(counting),
    .draw = draw,
    .print_options = print_options,
    .call = count,
    .scratch = scratch,
};
