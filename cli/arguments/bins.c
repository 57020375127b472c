#include "arguments/bins.h"

#include "base/fail.h"
#include "base/item.h"
#include "base/text.h"
#include "files/raw.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void read_bin_count(const char *name, const char *text, void *target) {
    if (strchr(text, ','))
        fail_usage("%s: \"%s\" is not one number; a list of edges goes to --edges", name, text);
    *(int64_t *)target = parse_integer(name, text, 1, LF_MAX_BINS);
}

/* With semicolons between the numbers, a comma is a decimal one, which is then refused. */
static const char *separators_in(const char *text) { return strchr(text, ';') ? ";" : ",:"; }

static bool all_fit(list_reader list, lf_type type) {
    while (next_word(&list))
        if (!item_from_text(type, list.word, &(uint64_t){}))
            return false;
    return true;
}

/* Whole numbers stay integers, since a double would round them. */
static lf_type type_for(list_reader list) {
    return all_fit(list, LF_I64) ? LF_I64 : all_fit(list, LF_U64) ? LF_U64 : LF_F64;
}

static uint64_t parse_number(const list_reader *list, lf_type type) {
    uint64_t bits;
    if (!item_from_text(type, list->word, &bits) ||
        (type == LF_F64 && isnan(item_to_double(type, bits))))
        fail_usage("%s: \"%s\" is not a number such as 2, -0.5 or 1e-3", list->name, list->word);
    if (list->count > 1 && list->word[0] == '0' && strspn(list->word, "0123456789") == 3)
        fail_usage("%s: \"%s\" starts with 0; commas separate numbers, not thousands", list->name,
                   list->word);
    return bits;
}

static bool falls(lf_type type, uint64_t before, uint64_t after) {
    if (type == LF_F64)
        return item_to_double(type, after) < item_to_double(type, before);
    return type == LF_I64 ? (int64_t)after < (int64_t)before : after < before;
}

/* Where spaces part some numbers, as in "0,1 2,5", a bare comma may well lie inside one. */
static void check_commas(list_reader list) {
    bool bare_comma = false, space = false;
    while (next_word(&list) && list.next < list.end) {
        bare_comma |= list.next[-1] == ',' && isdigit((unsigned char)*list.next);
        space |= isspace((unsigned char)list.next[-1]) != 0;
    }
    if (bare_comma && space)
        fail_usage("%s: \"%s\" is ambiguous; write numbers as 1500.5, with one kind of separator",
                   list.name, list.text);
}

/* Numbers that never fall, with data that array_free frees. Messages call the text `shown`. */
static array read_rising(const char *name, const char *text, const char *shown) {
    list_reader list = open_list(name, text, separators_in(text));
    list.text = shown;
    check_commas(list);
    list_reader counting = list;
    while (next_word(&counting))
        parse_number(&counting, LF_F64);
    array numbers = {type_for(list), 1, {counting.count}};
    array_allocate(&numbers);
    uint64_t *items = numbers.data;
    for (int32_t i = 0; next_word(&list); i++) {
        items[i] = parse_number(&list, numbers.type);
        if (i > 0 && falls(numbers.type, items[i - 1], items[i]))
            fail_usage("%s: item %d of \"%s\" is less than the one before", name, i + 1, shown);
    }
    return numbers;
}

void read_range(const char *name, const char *text, void *target) {
    if (split_list(name, text, separators_in(text)).count != 2)
        fail_usage("%s takes two numbers, as in -0.5,10, not \"%s\"", name, text);
    array ends = read_rising(name, text, text);
    const uint64_t *bits = ends.data;
    lf_bin_range range = {.low.u64 = bits[0], .high.u64 = bits[1], .type = ends.type};
    array_free(&ends);
    if (range.type == LF_F64 && !isfinite(range.high.f64 - range.low.f64))
        fail_usage("%s: \"%s\" has no finite width; --edges may be infinite", name, text);
    *(range_choice *)target = (range_choice){true, range};
}

static bool names_file(const char *text) {
    return access(text, F_OK) == 0 || has_suffix(text, ".npy") || strcasestr(text, ".safetensors");
}

static array read_text_file(const char *name, const char *path) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    FILE *file = fopen(path, "r");
    if (!file)
        fail("cannot open %s: %s", path, strerror(errno));
    char *text = nullptr;
    ssize_t length = getdelim(&text, &(size_t){}, '\0', file);
    if (length < 0)
        fail("cannot read %s: %s", path, feof(file) ? "it is empty" : strerror(errno));
    fclose(file);
    if (text[length - 1] == '\0')
        fail("%s is named as text, but is not ASCII or UTF-8", path);
    size_t skipped = strlen(byte_order_mark);
    skipped = strncmp(text, byte_order_mark, skipped) == 0 ? skipped : 0;
    array numbers = read_rising(name, text + skipped, path);
    free(text);
    return numbers;
}

void read_edges(const char *name, const char *text, void *target) {
    edge_choice *choice = target;
    if (names_file(text) && !is_named_as_text(text))
        return read_text(name, text, &choice->file);
    choice->typed =
        is_named_as_text(text) ? read_text_file(name, text) : read_rising(name, text, text);
    if (*choice->typed.shape < 2)
        fail_usage("%s takes two edges or more, but \"%s\" has fewer", name, text);
}
