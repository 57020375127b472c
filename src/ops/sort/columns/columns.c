/* Argsort by several columns. From the last column on, as many as fit 64 bits are packed into one
 * word an item, and the words are sorted. Each later group is packed in the order found so far,
 * and a stable sort of its words carries the indices along. */
#include <lanefold/sort.h>

#include "backend/context.h"
#include "backend/held_scratch.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/sort/columns/pack.h"
#include "ops/sort/entry.h"

#include <stdio.h>

typedef struct job {
    lf_context *context;
    const lf_tensor *columns, *indices;
    const bool *descending;
    int32_t count, axis;
    lf_sort_options options;
    lf_view index_view;
    int64_t word_strides[LF_MAX_RANK]; /* in words, whose lines are contiguous */
    char *words;
} job;

typedef struct column {
    char name[24];
    lf_view view;
    lf_sort_order order;
} column;

static lf_status read_column(const job *self, int32_t number, column *result) {
    snprintf(result->name, sizeof result->name, "columns[%d]", number);
    LF_TRY(lf_context_view(self->context, &self->columns[number], result->name, &result->view));
    bool descending = self->descending ? self->descending[number] : self->options.descending;
    return lf_sort_order_from(result->view.type, descending, 0, 0, &result->order);
}

/* Gives the bits of all the columns together. The first sort checks the rest, before any write. */
static lf_status check(job *self, int64_t *bits) {
    if (self->count < 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "column_count is %d, but must be 1 or more", self->count);
    if (self->options.begin_bit || self->options.end_bit)
        return LF_FAIL(LF_ERROR_ARGUMENT, "a sort by columns takes no bit range");
    LF_TRY(lf_context_view(self->context, self->indices, "indices", &self->index_view));
    for (int32_t number = 0; number < self->count; number++) {
        column each;
        LF_TRY(read_column(self, number, &each));
        LF_TRY(lf_view_check_shape(&each.view, &self->index_view));
        LF_TRY(lf_view_check_apart(&self->index_view, &each.view));
        *bits += each.order.bits;
    }
    return lf_axis_index(self->options.axis, LF_MAXIMUM(self->index_view.rank, 1), &self->axis);
}

static void lay_out_words(job *self) {
    const lf_view *indices = &self->index_view;
    int64_t step = indices->rank ? indices->shape[self->axis] : 1;
    for (int32_t axis = indices->rank - 1; axis >= 0; axis--) {
        self->word_strides[axis] = axis == self->axis ? 1 : step;
        step *= axis == self->axis ? 1 : indices->shape[axis];
    }
}

static lf_type word_type(int64_t bits) {
    return bits <= 8 ? LF_U8 : bits <= 16 ? LF_U16 : bits <= 32 ? LF_U32 : LF_U64;
}

static lf_status pack(const job *self, const column *from, lf_type word, int32_t shift,
                      bool reordered) {
    const lf_view *keys = &from->view, *indices = &self->index_view;
    lf_pack work = {from->order,
                    .axes.count = keys->rank,
                    .items = keys->items,
                    .words = self->words,
                    .keys = keys->data,
                    .indices = reordered ? indices->data : nullptr,
                    .word_size = lf_item_size(word),
                    .key_size = lf_stored_bits(keys->type) / 8,
                    .index_size = lf_item_size(indices->type),
                    .shift = (uint32_t)shift};
    for (int32_t axis = 0; axis < keys->rank; axis++) {
        bool indexed = reordered && axis == self->axis;
        work.axes.axes[axis] =
            (lf_axis){keys->shape[axis],
                      {[LF_PACK_WORDS] = self->word_strides[axis] * work.word_size,
                       [LF_PACK_KEYS] = indexed ? 0 : keys->strides[axis],
                       [LF_PACK_INDICES] = reordered ? indices->strides[axis] : 0}};
        if (indexed) {
            work.step = keys->strides[axis];
            work.length = keys->shape[axis];
        }
    }
    lf_axes_normalise(&work.axes);
    return work.items ? lf_pack_column(self->context, &work) : LF_OK;
}

static lf_status sort_words(const job *self, int32_t bits, bool reordered) {
    lf_tensor words = {self->words,          self->context->processor->device,
                       self->indices->rank,  word_type(bits),
                       self->indices->shape, self->word_strides};
    lf_sort_options options = self->options;
    options.size = sizeof options;
    options.descending = false;
    options.end_bit = bits;
    const lf_tensor *tensors[] = {&words, &words, self->indices, self->indices};
    const char *names[] = {"columns", "columns", reordered ? "indices" : nullptr, "indices"};
    return lf_sort_operands(self->context, reordered ? LF_PAYLOAD_VALUES : LF_PAYLOAD_INDICES,
                            tensors, names, &options);
}

/* Sorts by the columns before `*end` that fit a word, and moves `*end` to the first of them. */
static lf_status sort_group(const job *self, int32_t *end) {
    bool reordered = *end < self->count;
    int32_t first = *end, bits = 0;
    column each;
    for (; first > 0; first--, bits += each.order.bits) {
        LF_TRY(read_column(self, first - 1, &each));
        if (bits + each.order.bits > 64)
            break;
    }
    for (int32_t shift = 0; *end > first; --*end, shift += each.order.bits) {
        LF_TRY(read_column(self, *end - 1, &each));
        LF_TRY(pack(self, &each, word_type(bits), shift, reordered));
    }
    return sort_words(self, bits, reordered);
}

lf_status lf_argsort_columns(lf_context *context, const lf_tensor *columns, int32_t column_count,
                             const bool *descending, const lf_tensor *indices,
                             const lf_sort_options *options) {
    job self = {context, columns, indices, descending, column_count};
    int64_t bits = 0;
    lf_held_scratch held;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(options, &self.options, sizeof self.options));
    LF_REQUIRE(columns);
    LF_TRY(check(&self, &bits));
    lay_out_words(&self);
    LF_TRY(lf_scratch_hold(context, (size_t)self.index_view.items * lf_item_size(word_type(bits)),
                           &held));
    self.words = held.memory;
    lf_status status = LF_OK;
    for (int32_t end = column_count; end > 0 && status == LF_OK;)
        status = sort_group(&self, &end);
    lf_scratch_let_go(context, &held);
    return status;
}
