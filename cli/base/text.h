/* Users' text: file names, tensor names and arguments. */
#pragma once

#include "base/fail.h"

#include <stdio.h>

/* Prints UTF-8, with \xNN for each byte of anything that could drive a terminal. Returns the
 * columns that it takes. With a null stream it only counts. */
int print_escaped(FILE *stream, const char *text);

/* As printf formats it. It is to be freed. */
PRINTF_LIKE(1) char *new_text(const char *format, ...);

/* In any case. */
bool has_suffix(const char *text, const char *suffix);
