/* What lanefold dequantize reads: a quantised file, or bare values and scales. */
#pragma once

#include "quantized/manifest.h"
#include "quantized/options.h"

typedef struct reader {
    input_file input, given; /* the second holds bare scales */
    manifest manifest;       /* for bare values, one entry without a tensor scale's part */
    /* The tensors as they were before quantisation, in a file that has no bytes, and the entry of
     * each. One without an entry is the input's own. */
    input_file restored;
    const manifest_entry **entries;
} reader;

/* Takes FILE, or FILE:NAME with an original name. */
void reader_open(reader *self, const char *argument);

/* Values are the format's, or their bytes as u8. The floats are taken to have been f32. */
void reader_open_bare(reader *self, const char *values, const raw_format *raw, const char *scales,
                      const recipe *how);

void reader_close(reader *self);
