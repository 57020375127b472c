#include "run/choice.h"

#include "arguments/values.h"
#include "base/fail.h"

#include <stdio.h>
#include <string.h>

static int find_result(const result_choice *self, const char *option, const char *word) {
    char known[MOST_RESULTS * WORD_BYTES] = "";
    for (int i = 0, used = 0; i < MOST_RESULTS && self->names[i]; i++) {
        if (strcasecmp(word, self->names[i]) == 0)
            return i;
        used += snprintf(known + used, sizeof known - (size_t)used, " %s", self->names[i]);
    }
    fail_usage("%s: \"%s\" is not one of%s", option, word, known);
}

void read_results(const char *name, const char *text, void *target) {
    result_choice *self = target;
    word_list list = split_list(name, text, ",");
    if (list.count == 0)
        fail_usage("%s is empty", name);
    memset(self->chosen, 0, sizeof self->chosen);
    self->given = true;
    for (int i = 0; i < list.count; i++)
        self->chosen[find_result(self, name, list.words[i])] = true;
}

void apply_choice(const result_choice *self, operation *op) {
    for (int i = 0; i < MOST_RESULTS; i++)
        if (self->chosen[i]) {
            op->counted[op->result_count] = self->counted[i];
            op->labels[op->result_count++] = self->names[i];
        }
}

void describe_chosen(const result_choice *self, const array *all, operands *arrays) {
    for (int i = 0, next = 0; i < MOST_RESULTS; i++)
        if (self->chosen[i])
            arrays->results[next++] = all[i];
}

void view_chosen(const result_choice *self, const operands *arrays, lf_device device,
                 chosen_views *results) {
    *results = (chosen_views){};
    for (int i = 0, next = 0; i < MOST_RESULTS; i++)
        if (self->chosen[i]) {
            results->views[i] = array_view(&arrays->results[next++], device);
            results->of[i] = &results->views[i];
        }
}
