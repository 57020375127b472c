/* Files of bare items: row-major and little-endian. */
#pragma once

#include "files/input.h"

/* Whether the suffix promises text, which raw bytes are not. */
bool is_named_as_text(const char *path);

/* The shape that was asked for, with its -1 set so as to hold `items`, if that can be. */
array raw_fit_shape(const raw_format *format, size_t items);

void raw_read(input_file *file, const raw_format *format);

/* Fails if --dtype or --shape contradicts a header, rather than ignore them. One tensor of u8
 * takes a --dtype that is a storage format of a byte. */
void raw_check_agreement(const input_file *file, const raw_format *format);
