#include "arguments/values.h"

#include "base/fail.h"
#include "base/item.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *skip_space(const char *text, const char *end) {
    while (text < end && isspace((unsigned char)*text))
        text++;
    return text;
}

list_reader open_list(const char *name, const char *text, const char *separators) {
    const char *end = text + strlen(text), *next = skip_space(text, end);
    while (end > next && isspace((unsigned char)end[-1]))
        end--;
    if (next == end)
        fail_usage("%s is empty", name);
    if ((*next == '(' && end[-1] == ')') || (*next == '[' && end[-1] == ']'))
        next = skip_space(next + 1, --end);
    return (list_reader){name, text, separators, next, end};
}

bool next_word(list_reader *self) {
    const char *start = self->next, *next = start, *end = self->end;
    if (next >= end)
        return false;
    while (next < end && !isspace((unsigned char)*next) && !strchr(self->separators, *next))
        next++;
    size_t length = (size_t)(next - start);
    self->count++;
    if (length == 0 || length >= sizeof self->word)
        fail_usage("%s: item %d of \"%s\" is %s", self->name, self->count, self->text,
                   length ? "too long" : "empty");
    snprintf(self->word, sizeof self->word, "%.*s", (int)length, start);
    next = skip_space(next, end);
    self->next = next < end && strchr(self->separators, *next) ? skip_space(next + 1, end) : next;
    return true;
}

word_list split_list(const char *name, const char *text, const char *separators) {
    word_list list = {};
    for (list_reader reader = open_list(name, text, separators); next_word(&reader);) {
        if (list.count == LF_MAX_RANK)
            fail_usage("%s has more than %d items, which is the limit", name, LF_MAX_RANK);
        memcpy(list.words[list.count++], reader.word, sizeof reader.word);
    }
    return list;
}

int64_t parse_integer(const char *name, const char *text, int64_t lowest, int64_t highest) {
    uint64_t bits;
    /* Python would read "1.000" as 1, and much of Europe as a thousand. */
    if (strchr(text, '.') || !item_from_text(LF_I64, text, &bits) || (int64_t)bits < lowest ||
        (int64_t)bits > highest)
        fail_usage("%s: \"%s\" is not a whole number from %" PRId64 " to %" PRId64, name, text,
                   lowest, highest);
    return (int64_t)bits;
}

void check_value(const char *name, lf_status status) {
    if (status != LF_OK)
        fail_usage("%s: %s", name, lf_last_error());
}

void set_true(const char *, const char *, void *target) { *(bool *)target = true; }

void read_switch(const char *name, const char *text, void *target) {
    *(bool *)target = parse_integer(name, text, 0, 1);
}

void read_text(const char *name, const char *text, void *target) {
    if (!*text)
        fail_usage("%s is empty", name);
    *(const char **)target = text;
}

void read_real(const char *name, const char *text, void *target) {
    uint64_t bits;
    if (!item_from_text(LF_F64, text, &bits) || !isfinite(item_to_double(LF_F64, bits)))
        fail_usage("%s: \"%s\" is not a finite number such as 2, 0.5 or 1e-3", name, text);
    *(double *)target = item_to_double(LF_F64, bits);
}

void read_unsigned(const char *name, const char *text, void *target) {
    if (strchr(text, '.') || !item_from_text(LF_U64, text, target))
        fail_usage("%s: \"%s\" is not a whole number from 0 to 2^64 - 1", name, text);
}

void read_type(const char *name, const char *text, void *target) {
    check_value(name, lf_type_parse(text, target));
}

void read_index_type(const char *name, const char *text, void *target) {
    lf_type *type = target;
    read_type(name, text, type);
    if (*type != LF_I32 && *type != LF_I64)
        fail_usage("%s must be i32 or i64, not %s", name, lf_type_name(*type));
}

void read_axis(const char *name, const char *text, void *target) {
    *(int32_t *)target = (int32_t)parse_integer(name, text, -LF_MAX_RANK, LF_MAX_RANK - 1);
}

void read_axes(const char *name, const char *text, void *target) {
    axis_list *list = target;
    if (list->given) /* under another name */
        fail_usage("%s is given twice", name);
    word_list items = split_list(name, text, ",");
    *list = (axis_list){.given = true, .count = items.count};
    for (int32_t i = 0; i < items.count; i++) {
        read_axis(name, items.words[i], &list->axes[i]);
        for (int32_t earlier = 0; earlier < i; earlier++)
            if (list->axes[earlier] == list->axes[i])
                fail_usage("%s: axis %d is listed twice", name, list->axes[i]);
    }
}

static void read_lengths(const char *name, const char *text, bool open, shape_choice *choice) {
    word_list items = split_list(name, text, strchr(text, ',') ? "," : "xX");
    *choice = (shape_choice){.given = true, .layout.rank = items.count};
    array known = choice->layout;
    for (int32_t axis = 0; axis < items.count; axis++) {
        const char *word = items.words[axis];
        if (word[0] == '0' && isdigit((unsigned char)word[1]))
            fail_usage("%s: \"%s\" starts with 0; commas separate lengths, not thousands", name,
                       word);
        int64_t length = parse_integer(name, word, open ? -1 : 0, INT64_MAX);
        open &= length >= 0;
        choice->layout.shape[axis] = length;
        known.shape[axis] = imaxabs(length);
    }
    if (!array_shape_is_valid(&known))
        fail_usage("%s: the size of %s overflows 2^56", name,
                   array_shape_text(&choice->layout).text);
}

void read_shape(const char *name, const char *text, void *target) {
    read_lengths(name, text, false, target);
}

void read_open_shape(const char *name, const char *text, void *target) {
    read_lengths(name, text, true, target);
}
