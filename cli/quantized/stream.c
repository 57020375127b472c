#include "quantized/stream.h"

#include "base/fail.h"
#include "files/load.h"

array read_piece(const stream *self, worker *by, const piece *part, lf_type type) {
    array items = worker_array(by, 0, &part->items, type);
    input_read(self->input, self->source, bytes_of(type, part->first), array_bytes(&items),
               items.data);
    return items;
}

void run_piece(const stream *self, const quantization *op, const processor *on, const piece *part,
               const array *from, const array *to) {
    float tensor_scale = self->tensor_scale;
    operands arrays = {*from, .others[1] = {LF_F32, .data = &tensor_scale}, .results = {*to}};
    *(op->base.result_count > SCALES ? &arrays.results[SCALES] : &arrays.others[0]) = part->scales;
    const char *problem = run_from_host(&op->base, on, &arrays);
    if (problem)
        fail_tensor(self->input, self->source->name, problem);
}

static void dequantize_piece(worker *by, size_t index, void *user) {
    const stream *self = user;
    piece part = piece_at(&self->cutting, index, &self->scales);
    array values = read_piece(self, by, &part, self->recipe.values);
    array wide = worker_array(by, 1, &part.items, self->wide.type);
    if (!self->output)
        wide.data = (char *)self->wide.data + bytes_of(wide.type, part.first);
    quantization op = dequantizing(&self->cutting.recipe, wide.type);
    run_piece(self, &op, &by->device, &part, &values, &wide);
    if (self->output)
        output_write_part(self->output, self->index, part.first, &wide);
    progress_advance(&self->team->bar, array_bytes(&wide));
}

void dequantize_stream(stream *self) {
    self->cutting = cut_tensor(&self->recipe, &self->wide, self->team->piece_items);
    team_run(self->team, self->cutting.count, dequantize_piece, self);
}
