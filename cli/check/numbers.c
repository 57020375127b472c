#include "check/numbers.h"

#include "arguments/values.h"
#include "base/common.h"
#include "base/fail.h"
#include "base/memory.h"
#include "base/threads.h"
#include "print/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const measures[][3] = {
    [LF_CHECK_EXACT] = {"exact", "bits"},      [LF_CHECK_ANY_NAN] = {"any-nan", "any_nan"},
    [LF_CHECK_ULPS] = {"ulp", "ulps"},         [LF_CHECK_ABSOLUTE] = {"abs", "absolute"},
    [LF_CHECK_RELATIVE] = {"rel", "relative"},
};

static lf_check_validator parse_validator(const char *name, char *word) {
    char *bound = word + strcspn(word, ":=");
    bool bounded = *bound;
    *bound = '\0';
    for (lf_check_measure i = 0; i < LENGTH(measures); i++) {
        if (strcasecmp(word, measures[i][0]) != 0 && strcasecmp(word, measures[i][1]) != 0)
            continue;
        lf_check_validator made = {i};
        if (bounded != (i >= LF_CHECK_ULPS))
            fail_usage(bounded ? "%s: %s takes no tolerance"
                               : "%s: %s needs a tolerance, as in ulp:1",
                       name, measures[i][0]);
        if (bounded)
            read_real(name, bound + 1, &made.tolerance);
        if (made.tolerance < 0)
            fail_usage("%s: the tolerance %g is negative", name, made.tolerance);
        return made;
    }
    fail_usage("%s: \"%s\" is not a validator; they are exact, any-nan, ulp:N, abs:X and rel:X",
               name, word);
}

static void parse_validators(const char *name, const char *text,
                             lf_check_validator validators[LF_CHECK_LANES]) {
    word_list words = split_list(name, text, ",");
    if (words.count < 1 || words.count > LF_CHECK_LANES)
        fail_usage("%s: \"%s\" has %d validators; give one, or one for each of two lanes", name,
                   text, words.count);
    validators[0] = parse_validator(name, words.words[0]);
    validators[1] = words.count > 1 ? parse_validator(name, words.words[1]) : validators[0];
}

void read_validators(const char *name, const char *text, void *target) {
    parse_validators(name, text, (lf_check_validator[LF_CHECK_LANES]){});
    *(const char **)target = text;
}

#define APPEND(to, ...)                                                                            \
    snprintf((to).text + strlen((to).text), sizeof(to).text - strlen((to).text), __VA_ARGS__)

check_text validators_to_text(const lf_check_validator validators[LF_CHECK_LANES]) {
    check_text made = {};
    bool same = validators[0].measure == validators[1].measure &&
                validators[0].tolerance == validators[1].tolerance;
    for (int lane = 0; lane < (same ? 1 : LF_CHECK_LANES); lane++) {
        APPEND(made, "%s%s", lane ? "," : "", measures[validators[lane].measure][0]);
        if (validators[lane].measure >= LF_CHECK_ULPS)
            APPEND(made, ":%.15g", validators[lane].tolerance);
    }
    return made;
}

check_text repeat_subject(const number_check *self, const lf_check_subject *subject) {
    const lf_check_task *task = &subject->task;
    check_text made = {};
    APPEND(made, "lanefold check %s --device %s --seed %" PRIu64 "%s%s", self->title, self->device,
           self->settings->seed, self->settings->full ? " --full" : "",
           self->settings->native ? " --native" : "");
    if (self->settings->validators)
        APPEND(made, " --validator %s", validators_to_text(self->validators).text);
    APPEND(made, strchr(subject->name, ' ') ? " --name '%s'" : " --name %s", subject->name);
    APPEND(made, " --from %s", lf_type_name(task->from));
    if (task->function)
        APPEND(made, " --function %s", lf_function_describe(task->function)->name);
    else
        APPEND(made, " --to %s --rounding %s --saturate %d", lf_type_name(task->to),
               lf_rounding_name(task->rounding), task->saturate);
    return made;
}

int32_t operand_count(const lf_check_task *task) {
    return task->function ? lf_function_describe(task->function)->inputs : 1;
}

/* A packed type's name stands for its padded form too. */
static bool takes_type(lf_type filter, lf_type type) {
    return !filter || type == filter || type == (filter | LF_PADDED);
}

static bool is_chosen(const number_settings *filter, const lf_check_subject *subject) {
    const lf_check_task *task = &subject->task;
    return takes_type(filter->from, task->from) && takes_type(filter->to, task->to) &&
           (!filter->function || task->function == filter->function) &&
           (filter->rounding < 0 || task->rounding == (lf_rounding)filter->rounding) &&
           (filter->saturate < 0 || task->saturate == filter->saturate) &&
           (!filter->name || strcasecmp(subject->name, filter->name) == 0);
}

static void require(lf_status status) {
    if (status != LF_OK)
        fail("%s", lf_check_last_error());
}

number_check choose_numbers(const number_settings *settings, lf_device device,
                            const lf_device_info *info, bool functions) {
    number_check self = {functions ? "math" : "formats", settings, info->name};
    const char *usual = settings->native ? "any-nan" : "exact";
    parse_validators("--validator", settings->validators ? settings->validators : usual,
                     self.validators);
    size_t listed;
    require(settings->native ? lf_check_list_native(device, &self.subjects, &listed)
                             : lf_check_list_library(&self.subjects, &listed));
    for (size_t i = 0; i < listed; i++)
        if ((self.subjects[i].task.function != 0) == functions &&
            is_chosen(settings, &self.subjects[i]))
            self.subjects[self.count++] = self.subjects[i];
    return self;
}

static void show_progress(double done, void *bar) { progress_reach(bar, done); }

void check_numbers(number_check *self, lf_device device) {
    progress bar;
    lf_check_options options = {
        sizeof options,
        self->settings->full,
        .seed = self->settings->seed,
        .validators = {self->validators[0], self->validators[1]},
        .progress = show_progress,
        .user = &bar,
    };
    self->reports = allocated(calloc(self->count, sizeof *self->reports));
    double start = seconds_now();
    progress_begin_share(&bar, self->title);
    lf_status status = lf_check(device, self->subjects, self->count, &options, self->reports);
    progress_end(&bar);
    require(status);
    self->seconds = seconds_now() - start;
    for (size_t i = 0; i < self->count; i++)
        self->failures += self->reports[i].all.failed > 0;
}

void free_numbers(number_check *self) {
    free(self->subjects);
    free(self->reports);
}
