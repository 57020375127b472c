/* Reports as JSON. Everything is printed as ASCII, so that names cannot drive a terminal. */
#pragma once

#include "base/array.h"

#include <jansson.h>

json_t *shape_to_json(const array *items);

/* Sets the rank and shape. False unless it is a list of lengths that make a valid shape. */
bool shape_from_json(json_t *list, array *items);

/* Text that is not UTF-8 has its bytes escaped. Null gives JSON's null. */
json_t *text_to_json(const char *text);

/* These print to standard output, and free `value`. */
void print_json_report(json_t *value);
void print_json_members(json_t *value); /* an object without its braces */
