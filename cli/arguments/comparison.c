#include "arguments/comparison.h"

#include "base/common.h"
#include "base/fail.h"
#include "base/item.h"

#include <stdio.h>
#include <string.h>

/* No spelling comes after one that it starts with. */
static const struct {
    const char *text;
    lf_comparison sign;
} spellings[] = {
    {"<=", LF_LESS_EQUAL}, {">=", LF_GREATER_EQUAL}, {"==", LF_EQUAL},   {"!=", LF_NOT_EQUAL},
    {"le", LF_LESS_EQUAL}, {"ge", LF_GREATER_EQUAL}, {"eq", LF_EQUAL},   {"ne", LF_NOT_EQUAL},
    {"<>", LF_NOT_EQUAL},  {"lt", LF_LESS},          {"gt", LF_GREATER}, {"<", LF_LESS},
    {">", LF_GREATER},     {"=", LF_EQUAL},
};

void read_comparison(const char *name, const char *text, void *target) {
    const char *next = text + strspn(text, " \t");
    if (*next == 'x' || *next == 'X') /* as in "x > 0" */
        next += 1 + strspn(next + 1, " \t");
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        size_t length = strlen(spellings[i].text);
        if (strncasecmp(next, spellings[i].text, length) != 0)
            continue;
        const char *number = next + length + strspn(next + length, " \t");
        if (!item_from_text(LF_F64, number, &(uint64_t){}))
            fail_usage("%s: \"%s\" is not one number such as 2, -0.5 or 1e-3", name, number);
        *(comparison *)target = (comparison){spellings[i].sign, number};
        return;
    }
    fail_usage("%s: \"%s\" does not start with one of < <= > >= == !=, as in '> 0.5'", name, text);
}

const char *compared_item(const comparison *self, lf_type type, uint64_t *bits) {
    static char problem[128];
    if (item_from_text(type, self->number, bits))
        return nullptr;
    snprintf(problem, sizeof problem, "--where: %.40s is not %s that %s holds", self->number,
             is_float(type) ? "in the range" : "a whole number, in digits,", lf_type_name(type));
    return problem;
}
