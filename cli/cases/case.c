#include "cases/case.h"

#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

extern const family reduce_cases, scan_cases, sort_cases, columns_cases, topk_cases, select_cases,
    unique_cases, histogram_cases, gather_cases, copy_cases, merge_cases, search_cases,
    sequence_cases, keyed_cases, cast_cases, math_cases, quantize_cases, dequantize_cases;
const family *const families[MOST_FAMILIES] = {
    &reduce_cases, &scan_cases,     &sort_cases,      &columns_cases, &topk_cases,
    &select_cases, &unique_cases,   &histogram_cases, &gather_cases,  &copy_cases,
    &merge_cases,  &search_cases,   &sequence_cases,  &keyed_cases,   &cast_cases,
    &math_cases,   &quantize_cases, &dequantize_cases};

static const struct {
    const char *name;
    int64_t rarity; /* there is one for so many small cases */
} classes[SIZE_CLASSES] = {{"basic"}, {"small", 1}, {"large", 20}, {"huge", 1500}};

int operation_count(const family *self) {
    int count = 0;
    while (count < MOST_OPERATIONS && self->operations[count])
        count++;
    return count;
}

int64_t case_count(const family *self, size_class size, int64_t small) {
    int64_t shapes = 0, shares = 0;
    while (shapes < (int64_t)LENGTH(self->shapes) && self->shapes[shapes].lengths[0])
        shapes++;
    if (size == BASIC)
        return shapes * operation_count(self) * self->type_count;
    for (const family *const *each = families; *each; each++)
        shares += (*each)->share;
    int64_t divisor = MAX(shares * classes[size].rarity, 1);
    return (small * self->share + divisor / 2) / divisor;
}

/* The number picks the operation and the type, so that every pairing comes up in turn. */
static void make_case(uint64_t seed, case_name name, bool imagined, test_case *self) {
    const family *owner = name.family;
    int64_t operations = MAX(operation_count(owner), 1);
    int64_t round = name.number / operations, cycle = round / owner->type_count;
    *self = (test_case){name,
                        (int)(name.number % operations),
                        name.size == BASIC ? &owner->shapes[cycle] : nullptr,
                        imagined,
                        .names = {[INPUT] = "input", [OUTPUT] = "output"},
                        .options = allocated(calloc(1, owner->option_bytes))};
    bool favours = !self->basic && cycle % 2 == 1 && owner->favoured_types > 0;
    int types = favours ? owner->favoured_types : owner->type_count;
    self->type = owner->types[(round + self->operation) % types];

    generator random = {seed};
    for (const char *letter = owner->name; *letter; letter++)
        random.state = random_bits(&random) ^ (uint64_t)*letter;
    random.state = random_bits(&random) ^ ((uint64_t)name.number * SIZE_CLASSES + name.size);
    owner->draw(&random, self);
}

void draw_case(uint64_t seed, case_name name, test_case *self) {
    make_case(seed, name, false, self);
}

void imagine_case(uint64_t seed, const family *owner, int64_t number, test_case *self) {
    make_case(seed, (case_name){owner, LARGE, number}, true, self);
}

void free_case(test_case *self) {
    for (operand i = INPUT; i < OPERANDS; i++)
        free(self->contents[i]);
    free(self->options);
}

case_text case_name_text(case_name name) {
    case_text result;
    snprintf(result.text, sizeof result.text, "%s:%s:%" PRId64, name.family->name,
             classes[name.size].name, name.number);
    return result;
}

bool parse_case_name(const char *text, case_name *name) {
    const char *colon = strrchr(text, ':');
    if (!colon || !isdigit((unsigned char)colon[1]))
        return false;
    int64_t number = strtoll(colon + 1, nullptr, 10);
    for (const family *const *each = families; *each; each++)
        for (size_class size = BASIC; size < SIZE_CLASSES; size++) {
            *name = (case_name){*each, size, number};
            if (strcasecmp(text, case_name_text(*name).text) == 0)
                return number < (size == BASIC ? case_count(*each, BASIC, 0) : INT64_MAX);
        }
    return false;
}

void print_lengths(FILE *line, const char *brackets, int32_t count, const int64_t *values) {
    fputc(brackets[0], line);
    for (int32_t i = 0; i < count; i++)
        fprintf(line, "%s%" PRId64, i ? "," : "", values[i]);
    fputc(brackets[1], line);
}

case_text describe_case(const test_case *self) {
    const family *owner = self->name.family;
    case_text result = {};
    FILE *line = allocated(fmemopen(result.text, sizeof result.text - 1, "w"));
    fprintf(line, "%s %s", owner->name, owner->operations[self->operation]);
    for (operand i = INPUT; i < OPERANDS; i++) {
        const layout *tensor = &self->layouts[i];
        if (!tensor->present)
            continue;
        fprintf(line, " %s=%s", self->names[i], lf_type_name(tensor->type));
        print_lengths(line, "[]", tensor->rank, tensor->shape);
        fputc(':', line);
        print_lengths(line, "()", tensor->rank, tensor->strides);
        fprintf(line, "@%" PRId64, tensor->start);
    }
    if (self->in_place)
        fprintf(line, " in-place-over=%s:%s", self->names[self->overwritten],
                lf_type_name(self->type));
    owner->print_options(self, line);
    fprintf(line, " data=%s/%" PRId64, data_style_names[self->style], self->rarity);
    fclose(line);
    return result;
}

int64_t item_count(const layout *self) {
    int64_t items = 1;
    for (int32_t axis = 0; axis < self->rank; axis++)
        items *= self->shape[axis];
    return items;
}

size_t allocation_bytes(const layout *self) { return bytes_of(self->type, (size_t)self->capacity); }
