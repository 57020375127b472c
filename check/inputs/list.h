/* The inputs of a run that is no sweep, which the host lists. */
#pragma once

#include "oracle/format.h"

/* Each input is followed by its negative. Room is made as needed. */
typedef struct input_list {
    format format;
    int32_t operands;
    size_t count, capacity;
    uint64_t *codes[3];
    uint64_t random; /* the state of the generator of samples */
    bool out_of_memory;
} input_list;

void add_inputs(input_list *list, uint64_t a, uint64_t b, uint64_t c);

/* Every code of a type of 16 bits or fewer, with any padding set in every way. */
void add_every_code(input_list *list);

uint64_t draw(input_list *list);

/* From 0 to `count` - 1. */
uint64_t draw_below(input_list *list, uint64_t count);

void list_cast_inputs(input_list *list, const format *to, bool full);
void list_function_inputs(input_list *list, bool full);

/* Lists a task's inputs, in a multiple of BATCH_STEP. Free the list after a failure too. */
lf_status list_inputs(const lf_check_task *task, const lf_check_options *options, input_list *list);
void free_list(input_list *list);
