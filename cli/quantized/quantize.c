/* Each piece is read, quantised, written, dequantised and compared while it is in the cache. */
#include "base/fail.h"
#include "base/item.h"
#include "base/memory.h"
#include "quantized/stream.h"

#include <lanefold/formats.h>

#include <string.h>

enum { ROOM_VALUES = 1, ROOM_WIDENED, ROOM_RESTORED, ROOM_LIMITS };

typedef struct job {
    const stream *stream;
    bool given_scales;
    loss *losses; /* of each piece, so that they add up in one order */
} job;

static float largest_value(lf_type values) {
    return is_float(values) ? lf_decode(values, lf_format_of(values).largest)
                            : (float)(lf_code_mask(values) >> 1);
}

static array widened(worker *by, int room, const array *items) {
    if (items->type == LF_F32)
        return *items;
    array wide = worker_array(by, room, items, LF_F32);
    lf_tensor from = array_view(items, HOST), to = array_view(&wide, HOST);
    check(lf_cast(by->host.context, &from, &to, nullptr));
    return wide;
}

/* Every back end gives the same bits, so the CPU does this for all. */
static loss compare(const stream *self, worker *by, const piece *part, const array *items,
                    const array *values) {
    const recipe *how = &self->cutting.recipe;
    array restored = worker_array(by, ROOM_RESTORED, items, LF_F32);
    quantization op = dequantizing(how, LF_F32);
    run_piece(self, &op, &by->host, part, values, &restored);
    array limits = worker_array(by, ROOM_LIMITS, items, LF_F32);
    spread_limits(&limits, widened(by, ROOM_WIDENED, &part->scales).data, self->cutting.block,
                  largest_value(how->values) * (how->has_tensor_scale ? self->tensor_scale : 1));
    array original = items->type == LF_BF16 ? *items : widened(by, ROOM_WIDENED, items);
    return measure_loss(&original, restored.data, limits.data);
}

static void quantize_piece(worker *by, size_t index, void *user) {
    const job *all = user;
    const stream *self = all->stream;
    piece part = piece_at(&self->cutting, index, &self->scales);
    array items = read_piece(self, by, &part, self->wide.type);
    array values = worker_array(by, ROOM_VALUES, &items, self->recipe.values);
    quantization op = quantizing(&self->cutting.recipe, all->given_scales ? SCALES : TENSOR_SCALE);
    op.recipe.rounding.first_index += part.first;
    run_piece(self, &op, &by->device, &part, &items, &values);
    if (self->output)
        output_write_part(self->output, self->index, part.first, &values);
    all->losses[index] = compare(self, by, &part, &items, &values);
    progress_advance(&self->team->bar, array_bytes(&items));
}

/* A scale depends on its items' peak alone, so quantising the peaks gives the scale of the items.
 */
static void scale_by_peaks(stream *self, part wanted) {
    recipe how = self->recipe;
    how.block = wanted == TENSOR_SCALE ? LF_PER_TENSOR : how.block;
    operands arrays = {find_peaks(self, &how, wanted == TENSOR_SCALE),
                       .others[1] = {LF_F32, .data = &self->tensor_scale}};
    how.axis = 1;
    how.block = LF_PER_ROW;
    how.layout = LF_ROW_MAJOR;
    quantization op = quantizing(&how, (int)wanted + 1);
    op.base.describe(&op.base, &arrays);
    allocate_results(&op.base, &arrays);
    const char *problem = run_from_host(&op.base, &self->team->workers->host, &arrays);
    if (problem)
        fail_tensor(self->input, self->source->name, problem);
    memcpy(wanted == SCALES ? self->scales.data : &self->tensor_scale, arrays.results[wanted].data,
           array_bytes(&arrays.results[wanted]));
    free_results(&arrays);
    array_free(&arrays.input);
}

loss quantize_stream(stream *self, bool given_tensor_scale) {
    self->cutting = cut_tensor(&self->recipe, &self->wide, self->team->piece_items);
    job all = {self, self->scales.data != nullptr,
               allocated(calloc(self->cutting.count, sizeof(loss)))};
    if (self->recipe.has_tensor_scale && !given_tensor_scale)
        scale_by_peaks(self, TENSOR_SCALE);
    if (!all.given_scales) {
        self->scales = recipe_plain_scales(&self->recipe, &self->wide);
        array_allocate(&self->scales);
        all.given_scales = self->cutting.shares_scales;
        if (all.given_scales)
            scale_by_peaks(self, SCALES);
    }
    team_run(self->team, self->cutting.count, quantize_piece, &all);
    loss total = {};
    for (size_t i = 0; i < self->cutting.count; i++)
        add_loss(&total, &all.losses[i]);
    free(all.losses);
    return total;
}
