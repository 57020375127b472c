#include "cases/case.h"

#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

extern const family reduce_cases, scan_cases;
const family *const families[MOST_FAMILIES] = {&reduce_cases, &scan_cases};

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
    int64_t own = operation_count(self), shapes = 0, all = own;
    while (shapes < (int64_t)LENGTH(self->shapes) && self->shapes[shapes].lengths[0])
        shapes++;
    if (size == BASIC)
        return own * TYPE_COUNT * shapes;
    for (const family *const *each = families; *each; each++)
        all += *each == self ? 0 : operation_count(*each);
    int64_t divisor = MAX(all * classes[size].rarity, 1);
    return (small * own + divisor / 2) / divisor;
}

/* The number picks the operation and the input type, so that every pairing comes up in turn. */
void draw_case(uint64_t seed, case_name name, test_case *self) {
    const family *owner = name.family;
    int64_t operations = MAX(operation_count(owner), 1);
    int64_t round = name.number / operations, cycle = round / TYPE_COUNT;
    *self = (test_case){name, (int)(name.number % operations),
                        name.size == BASIC ? &owner->shapes[cycle] : nullptr,
                        .options = allocated(calloc(1, owner->option_bytes))};
    /* Only floats show the order of operations, so every other cycle has nothing else. */
    int64_t types = !self->basic && cycle % 2 == 1 ? FLOAT_TYPE_COUNT : TYPE_COUNT;
    self->input_type = all_types[(round + self->operation) % types];

    generator random = {seed};
    for (const char *letter = owner->name; *letter; letter++)
        random.state = random_bits(&random) ^ (uint64_t)*letter;
    random.state = random_bits(&random) ^ ((uint64_t)name.number * SIZE_CLASSES + name.size);
    owner->draw(&random, self);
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

const char *operand_name(const test_case *self, operand which) {
    static const char *const names[OPERANDS] = {"input", "offsets", "output", "second"};
    return which == BOUNDS && self->extent == BY_COUNT ? "count" : names[which];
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
        fprintf(line, " %s=%s", operand_name(self, i), lf_type_name(tensor->type));
        print_lengths(line, "[]", tensor->rank, tensor->shape);
        fputc(':', line);
        print_lengths(line, "()", tensor->rank, tensor->strides);
        fprintf(line, "@%" PRId64, tensor->start);
        if (i == BOUNDS && self->extent == BY_COUNT)
            fprintf(line, "=%" PRIu64, item_at(tensor->type, self->contents[i], tensor->start));
    }
    if (self->extent == BY_OFFSETS)
        fprintf(line, " segments=%s", self->distribution);
    if (self->in_place)
        fprintf(line, " in-place-over=%s", lf_type_name(self->input_type));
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

size_t allocation_bytes(const layout *self) {
    return (size_t)self->capacity * lf_type_size(self->type);
}
