/* A first pass, for scales that depend on more than one piece. */
#include "base/common.h"
#include "base/fail.h"
#include "base/item.h"
#include "quantized/stream.h"

#include <lanefold/reduce.h>

#include <math.h>
#include <pthread.h>

typedef struct survey {
    const stream *stream;
    cutting cutting;
    lf_nan_policy nan;
    array peaks;
    pthread_mutex_t lock;
} survey;

static void reduce_piece(const survey *self, const worker *by, const array *items,
                         const array *peaks) {
    lf_tensor input = array_view(items, HOST), output = array_view(peaks, HOST);
    lf_reduce_options options = {
        .size = sizeof options, .axes = &(int32_t){1}, .axis_count = 1, .nan = self->nan};
    check(lf_reduce(by->host.context, LF_ABSMAX, &input, &output, &options));
}

/* Returns whether there were any. */
static bool clear_infinities(const array *items) {
    bool found = false;
    for (int64_t i = 0, count = (int64_t)array_items(items); i < count; i++)
        if (isinf(item_to_double(items->type, item_at(items->type, items->data, i)))) {
            set_item(items->type, items->data, i, 0);
            found = true;
        }
    return found;
}

/* Magnitudes are ordered as their bits, with NaN above them all. */
static void merge(const survey *self, void *into, const array *peaks) {
    lf_type type = peaks->type;
    for (int64_t i = 0, count = (int64_t)array_items(peaks); i < count; i++) {
        uint64_t peak = item_at(type, peaks->data, i);
        if (peak > item_at(type, into, i) &&
            !(self->nan == LF_NAN_IGNORE && isnan(item_to_double(type, peak))))
            set_item(type, into, i, peak);
    }
}

static void survey_piece(worker *by, size_t index, void *user) {
    survey *self = user;
    piece part = piece_at(&self->cutting, index, &self->peaks);
    array items = read_piece(self->stream, by, &part, self->peaks.type), shape = part.items;
    shape.shape[1] = 1;
    array peaks = worker_array(by, 1, &shape, items.type);
    reduce_piece(self, by, &items, &peaks);
    if (clear_infinities(&peaks) && clear_infinities(&items))
        reduce_piece(self, by, &items, &peaks);
    pthread_mutex_lock(&self->lock);
    merge(self, part.scales.data, &peaks);
    pthread_mutex_unlock(&self->lock);
}

array find_peaks(const stream *self, const recipe *how, bool ignore_nan) {
    cutting cut = cut_tensor(how, &self->wide, self->team->piece_items);
    survey job = {self,
                  cut,
                  ignore_nan ? LF_NAN_IGNORE : LF_NAN_PROPAGATE,
                  {self->wide.type, 3, {(int64_t)(cut.outer * cut.blocks), 1, (int64_t)cut.inner}},
                  PTHREAD_MUTEX_INITIALIZER};
    array_allocate(&job.peaks);
    if (array_items(&self->wide) > 0)
        team_run(self->team, cut.count, survey_piece, &job);
    return job.peaks;
}
