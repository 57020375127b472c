/* Plans how threads read a histogram's samples: see walk.h. */
#include "ops/histogram/gpu/layout.h"

/* Chooses the walked axis: the innermost that is not short. Returns the number of rows. */
static int64_t order_axes(const lf_axes *pooled, lf_sample_walk *walk) {
    int32_t walked = pooled->count - 1;
    int64_t across = 1, rows = 1;
    for (; walked > 0; walked--) {
        int64_t length = pooled->axes[walked].length;
        if (length >= LF_HISTOGRAM_SHORT_AXIS || across * length > LF_HISTOGRAM_TEAM)
            break;
        across *= length;
    }
    walk->length = pooled->axes[walked].length;
    walk->stride = pooled->axes[walked].strides[LF_INPUT];
    walk->inner_axes = (uint32_t)(pooled->count - 1 - walked);
    walk->across = lf_divisor_for((uint32_t)across);
    for (int32_t axis = pooled->count - 1; axis >= 0; axis--) {
        if (axis == walked)
            continue;
        walk->lengths[walk->axes] = pooled->axes[axis].length;
        walk->strides[walk->axes++] = pooled->axes[axis].strides[LF_INPUT];
        rows *= axis < walked ? pooled->axes[axis].length : 1;
    }
    return rows;
}

/* Makes one row of the bytes of interleaved pixels, gaps included, if it can. */
static void merge_pixels(int64_t channels, int64_t most, lf_sample_walk *walk) {
    int64_t period = walk->stride;
    if (walk->size == 1 && walk->across.value == 1 && channels > 1 && walk->channel_stride == 1 &&
        period >= channels && period <= LF_MINIMUM(most, LF_HISTOGRAM_PERIOD) &&
        walk->length * period >= LF_HISTOGRAM_RAGGED_BYTES) {
        walk->period = (uint32_t)period;
        walk->length = (walk->length - 1) * period + channels;
        walk->stride = 1;
    }
}

static void choose_vectors(const lf_histogram_plan *plan, lf_sample_walk *walk) {
    int64_t bytes = walk->length * walk->size;
    uint64_t offsets =
        (uintptr_t)walk->samples | (uint64_t)bytes | (plan->count.offsets != nullptr);
    offsets |= walk->period ? 0 : (uint64_t)walk->channel_stride;
    for (uint32_t axis = 0; axis < walk->axes; axis++)
        offsets |= (uint64_t)walk->strides[axis];
    bool ragged = offsets % LF_VECTOR_SIZE != 0;
    /* Wide samples gain little from vectors, and lose more by two further pieces. */
    walk->vectors = walk->stride == walk->size && walk->across.value == 1 && !walk->interleaved &&
                    (!ragged || bytes >= LF_HISTOGRAM_RAGGED_BYTES * walk->size * walk->size);
    walk->ragged = walk->vectors && ragged;
}

/* For `across` threads that each load `size` bytes. A team reads whole cache lines, if it need not
 * be much narrower for that. */
static int64_t long_team_width(int64_t across, int64_t size) {
    int64_t widest = LF_MAXIMUM(LF_HISTOGRAM_LONG_TEAM / across, 1);
    int64_t grain = LF_MAXIMUM(LF_HISTOGRAM_LINE_BYTES / (across * size & -(across * size)), 1);
    while (grain > widest / 2 && grain > 1)
        grain /= 2;
    return widest / grain * grain;
}

uint32_t lf_histogram_plan_walk(const lf_histogram_plan *plan, int64_t channels, int64_t most,
                                lf_sample_walk *walk) {
    walk->size = plan->size;
    walk->channel_stride = channels > 1 ? plan->channel_stride : 0;
    int64_t rows = order_axes(&plan->pooled, walk), across = walk->across.value;
    walk->length = plan->length ? walk->length : 0;
    merge_pixels(channels, most, walk);
    most = walk->period ? 1 : LF_MINIMUM(most, channels);
    walk->interleaved = most > 1 && lf_magnitude(walk->channel_stride) < lf_spacing(walk->stride);
    choose_vectors(plan, walk);

    int64_t group = walk->interleaved ? LF_MINIMUM(most, LF_HISTOGRAM_TEAM / across) : 1;
    group = lf_divide_up(channels, lf_divide_up(channels, group));
    int64_t units = walk->vectors ? walk->length * walk->size / LF_VECTOR_SIZE : walk->length;
    int64_t each = walk->vectors ? LF_HISTOGRAM_VECTORS(walk->size) : LF_HISTOGRAM_EACH(walk->size);
    int64_t grain = walk->period ?: 1, widest = LF_HISTOGRAM_TEAM / (group * across * grain);
    int64_t needed = LF_MAXIMUM(lf_divide_up(units, each * grain), 1);
    int64_t pieces = lf_divide_up(needed, widest);
    int64_t width = lf_divide_up(needed, pieces) * grain;
    if (pieces > LF_HISTOGRAM_LONG_ROW) {
        widest =
            long_team_width(group * across * grain, walk->vectors ? LF_VECTOR_SIZE : walk->size);
        pieces = lf_divide_up(needed, widest);
        width = widest * grain;
    }
    walk->piece_bytes = width * each * (walk->vectors ? LF_VECTOR_SIZE : walk->stride);
    walk->piece_length = width * each * (walk->vectors ? LF_VECTOR_SIZE / walk->size : 1);
    walk->width = lf_divisor_for((uint32_t)width);
    walk->row_pieces = pieces + 2 * walk->ragged;
    walk->end_piece = rows * walk->row_pieces;

    /* Channels that are too short for a block share one. */
    int64_t teams = LF_HISTOGRAM_THREADS / (group * across * width);
    if (!walk->interleaved) {
        group = LF_MAXIMUM(LF_MINIMUM(teams / (rows * pieces), most), 1);
        teams /= group;
    }
    walk->inner = lf_divisor_for((uint32_t)(walk->interleaved ? group : teams * width * across));
    walk->teams = (uint32_t)teams;
    return (uint32_t)(walk->period ? channels : group);
}
