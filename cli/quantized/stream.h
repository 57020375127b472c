/* Quantising and dequantising one tensor of a file, a piece at a time. Failures end the program. */
#pragma once

#include "quantized/loss.h"
#include "quantized/pieces.h"
#include "run/team.h"

typedef struct stream {
    team *team;
    const input_file *input;
    const stored_tensor *source; /* plain: the floats, or the bytes of the values */
    recipe recipe;
    array wide;   /* the floats' type and shape */
    array scales; /* row-major */
    float tensor_scale;
    output_file *output; /* takes the result at `index`, if it is not null */
    size_t index;
    cutting cutting;
} stream;

/* Finds the tensor scale unless `given_tensor_scale`, and allocates and finds the scales unless
 * they have data. */
loss quantize_stream(stream *self, bool given_tensor_scale);

/* Without an output, the result goes to the data of `wide`. */
void dequantize_stream(stream *self);

/* For the two above. */

/* Reads the items of a piece, of this type, into the worker's first room. */
array read_piece(const stream *self, worker *by, const piece *part, lf_type type);

/* Runs either direction on a piece, with its scales and the tensor scale. */
void run_piece(const stream *self, const quantization *op, const processor *on, const piece *part,
               const array *from, const array *to);

/* The largest finite magnitude among the items that share each scale of `how`, whose pieces each
 * lie in one block. It is new memory of the wide type, with the shape (blocks, 1, inner). */
array find_peaks(const stream *self, const recipe *how, bool ignore_nan);
