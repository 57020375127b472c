#include "inputs/list.h"

#include "error.h"

#include <stdlib.h>

/* A short list is repeated, or an array operation would run only its code for the last items. */
enum { LEAST_ITEMS = 8192 };

static bool make_room(input_list *list) {
    if (list->count < list->capacity)
        return true;
    size_t capacity = MAX(2 * list->capacity, LEAST_ITEMS);
    for (int32_t i = 0; i < list->operands && !list->out_of_memory; i++) {
        uint64_t *codes = realloc(list->codes[i], capacity * sizeof *codes);
        list->out_of_memory = !codes;
        list->codes[i] = codes ? codes : list->codes[i];
    }
    list->capacity = list->out_of_memory ? list->capacity : capacity;
    return !list->out_of_memory;
}

/* Where every code is listed, any partner will do that pairs them all. */
static uint64_t negative_of(const format *type, uint64_t code) {
    if (!is_float(*type) && type->bits > 16)
        return -code & low_bits(type->bits);
    return code ^ 1ULL << (type->bits - 1);
}

void add_inputs(input_list *list, uint64_t a, uint64_t b, uint64_t c) {
    if (!make_room(list))
        return;
    for (int32_t i = 0; i < list->operands; i++) {
        uint64_t code = (i == 0 ? a : i == 1 ? b : c) & low_bits(list->format.stored_bits);
        list->codes[i][list->count] = code;
        list->codes[i][list->count + 1] = negative_of(&list->format, code);
    }
    list->count += 2;
}

void add_every_code(input_list *list) {
    for (uint64_t code = 0; code >> list->format.stored_bits == 0; code++)
        if (code < negative_of(&list->format, code))
            add_inputs(list, code, 0, 0);
}

/* Marsaglia's xorshift, with the multiplier of Vigna's xorshift64*. */
uint64_t draw(input_list *list) {
    list->random ^= list->random >> 12;
    list->random ^= list->random << 25;
    list->random ^= list->random >> 27;
    return list->random * 0x2545F4914F6CDD1DULL;
}

uint64_t draw_below(input_list *list, uint64_t count) {
    return (uint64_t)((unsigned __int128)draw(list) * count >> 64);
}

/* Each round starts a pair later, so that a code meets other places of a vector. */
static void repeat(input_list *list) {
    size_t distinct = list->count;
    if (distinct == 0 || !list->codes[0])
        return;
    while (!list->out_of_memory && (list->count < LEAST_ITEMS || list->count % BATCH_STEP)) {
        size_t from = (list->count + list->count / distinct * 2) % distinct;
        add_inputs(list, list->codes[0][from], list->operands > 1 ? list->codes[1][from] : 0,
                   list->operands > 2 ? list->codes[2][from] : 0);
    }
}

lf_status list_inputs(const lf_check_task *task, const lf_check_options *options,
                      input_list *list) {
    *list = (input_list){format_of(task->from), operands_of(task),
                         .random = options->seed * 0x9E3779B97F4A7C16ULL + 0x9E3779B97F4A7C15ULL};
    format to = format_of(task->to);
    if (list->operands > 1)
        list_function_inputs(list, options->full);
    else if (list->format.bits > 16)
        list_cast_inputs(list, &to, options->full);
    else
        add_every_code(list);
    repeat(list);
    return list->out_of_memory ? NO_MEMORY() : LF_OK;
}

void free_list(input_list *list) {
    for (int32_t i = 0; i < list->operands; i++)
        free(list->codes[i]);
}
