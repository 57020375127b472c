#include "ops/select/call.h"

#include "backend/context.h"
#include "core/error.h"

#include <inttypes.h>

lf_status lf_call_start(lf_call *self, lf_context *context, const lf_view *view, int32_t rank,
                        const lf_tensor *count) {
    self->context = context;
    self->line = *view;
    self->line.rank = rank;
    self->line.items = 1;
    for (int32_t axis = 0; axis < rank; axis++)
        self->line.items *= view->shape[axis];
    self->plan = (lf_compaction){.length = self->line.items};
    self->terms = (lf_key_terms){};
    self->joined = false;
    self->input_count = self->output_count = 0;
    return lf_segments_from(context, &self->line, nullptr, count, false, &self->plan.count,
                            &self->count);
}

/* The bytes in the axes from `first` on. */
static int64_t item_size(const lf_view *view, int32_t first) {
    int64_t size = lf_stored_bits(view->type) / 8;
    for (int32_t axis = first; axis < view->rank; axis++)
        size *= view->shape[axis];
    return size;
}

lf_status lf_call_read(lf_call *self, const lf_view *view, lf_source_name as) {
    const lf_view *line = &self->line;
    lf_source *source = &self->plan.sources[as];
    if (lf_is_packed(view->type))
        return LF_FAIL(LF_ERROR_TYPE, "%s has type %s, which is packed; cast it", view->name,
                       lf_type_name(view->type));
    if (view->rank < line->rank || !lf_shapes_equal(line, line->rank, view->shape))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, which must start with the %s of %s",
                       view->name, lf_shape_to_text(view->rank, view->shape).text,
                       lf_shape_to_text(line->rank, line->shape).text, line->name);
    *source = (lf_source){(const uint8_t *)view->data, .size = item_size(view, line->rank)};
    if (as == LF_FROM_KEYS)
        self->terms.type = view->type;
    if (view->items > 0)
        self->inputs[self->input_count++] = (lf_call_input){*view, &source->data, &source->stride};
    return LF_OK;
}

void lf_call_read_flags(lf_call *self, const lf_view *view, lf_flags *flags) {
    if (view->items > 0)
        self->inputs[self->input_count++] = (lf_call_input){*view, &flags->data, &flags->stride};
}

lf_status lf_call_write(lf_call *self, const lf_tensor *tensor, const char *name,
                        const lf_view **view) {
    lf_view *output = &self->outputs[self->output_count];
    LF_TRY(lf_context_view(self->context, tensor, name, output));
    LF_TRY(lf_view_check_distinct(output));
    LF_TRY(lf_view_check_apart(output, &self->count));
    for (int32_t i = 0; i < self->input_count; i++)
        LF_TRY(lf_view_check_apart(output, &self->inputs[i].view));
    for (int32_t i = 0; i < self->output_count; i++)
        LF_TRY(lf_view_check_apart(output, &self->outputs[i]));
    self->output_count++;
    *view = output;
    return LF_OK;
}

static lf_status check_item_axes(const lf_view *output, const lf_view *source, int32_t first) {
    int32_t axes = source->rank - first;
    bool alike = output->rank == 1 + axes;
    for (int32_t axis = 0; alike && axis < axes; axis++)
        alike = output->shape[1 + axis] == source->shape[first + axis];
    if (!alike)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "%s has shape %s, but must have a capacity and then the shape %s of an item",
                       output->name, lf_shape_to_text(output->rank, output->shape).text,
                       lf_shape_to_text(axes, source->shape + first).text);
    for (int32_t axis = 1; axis < output->rank && output->items > 0; axis++)
        if (output->shape[axis] > 1 && output->strides[axis] != item_size(output, axis + 1))
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "%s has stride %" PRId64
                           " on axis %d, but the axes of an item must be dense and row-major",
                           output->name, lf_view_step(output, axis), axis);
    return LF_OK;
}

static lf_outlet outlet_of(const lf_view *view, int64_t size) {
    int64_t capacity = view->shape[0];
    return (lf_outlet){(uint8_t *)view->data, capacity > 1 ? view->strides[0] : size, size,
                       capacity, view->name};
}

lf_status lf_call_move(lf_call *self, const lf_view *source, lf_source_name from, uint32_t part,
                       const lf_tensor *tensor, const char *name) {
    const lf_view *view;
    if (!tensor)
        return LF_OK;
    LF_TRY(lf_call_write(self, tensor, name, &view));
    LF_TRY(lf_check_same_type(view, source));
    LF_TRY(check_item_axes(view, source, self->line.rank));
    int64_t size = item_size(view, 1);
    if (size > 0)
        self->plan.moves[self->plan.move_count++] = (lf_move){outlet_of(view, size), from, part};
    return LF_OK;
}

lf_status lf_call_numbers(lf_call *self, const lf_tensor *tensor, const char *name, int64_t highest,
                          lf_outlet *outlet) {
    const lf_view *view;
    if (!tensor)
        return LF_OK;
    LF_TRY(lf_call_write(self, tensor, name, &view));
    LF_TRY(lf_check_index_type(view, highest));
    LF_TRY(lf_check_line(view));
    *outlet = outlet_of(view, lf_item_size(view->type));
    return LF_OK;
}

lf_status lf_call_counts(lf_call *self, const lf_tensor *tensor, const char *name, int64_t parts) {
    const lf_view *view;
    if (!tensor)
        return LF_OK;
    LF_TRY(lf_call_write(self, tensor, name, &view));
    LF_TRY(lf_check_index_type(view, self->plan.length));
    if (view->items != parts || (parts > 1 && view->rank != 1))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but must hold %s", name,
                       lf_shape_to_text(view->rank, view->shape).text,
                       parts > 1 ? "one item for each part, in 1-D" : "one item");
    self->plan.counts = (lf_outlet){(uint8_t *)view->data, parts > 1 ? view->strides[0] : 0,
                                    lf_item_size(view->type), parts};
    return LF_OK;
}
