/* The report of formats or math, as a table and the first failures. */
#include "check/numbers.h"

#include "base/common.h"
#include "base/item.h"

#include <inttypes.h>
#include <string.h>

/* With more subjects, a line sums up a source type or a function. */
enum { MOST_LINES = 40, MOST_FAILURES_SHOWN = 12 };

static const char HEADING[] = "%-*s  %-*s %14s %11s %11s %9s\n";

static check_text task_to_text(const lf_check_task *task) {
    check_text made;
    if (task->function)
        snprintf(made.text, sizeof made.text, "%s %s", lf_function_describe(task->function)->name,
                 lf_type_name(task->from));
    else
        snprintf(made.text, sizeof made.text, "%s to %s %s%s", lf_type_name(task->from),
                 lf_type_name(task->to), lf_rounding_name(task->rounding),
                 task->saturate ? " saturate" : "");
    return made;
}

static void print_line(int first_width, const char *first, int second_width, const char *second,
                       lf_check_tally tally) {
    printf("%-*s  %-*s %14" PRIu64 " %11" PRIu64 " %11" PRIu64 " %9.*g\n", first_width, first,
           second_width, second, tally.tried, tally.different, tally.failed,
           tally.worst_ulps < 1e6 ? 6 : 3, tally.worst_ulps);
}

static bool lanes_differ(const lf_check_report *report) {
    const lf_check_tally *lanes = report->lanes;
    return lanes[1].tried &&
           (lanes[0].different != lanes[1].different || lanes[0].failed != lanes[1].failed ||
            lanes[0].worst_ulps != lanes[1].worst_ulps);
}

static void print_each(const number_check *self) {
    int task_width = (int)strlen("function"), name_width = (int)strlen("  lane 0");
    for (size_t i = 0; i < self->count; i++) {
        task_width = MAX(task_width, (int)strlen(task_to_text(&self->subjects[i].task).text));
        name_width = MAX(name_width, (int)strlen(self->subjects[i].name));
    }
    printf(HEADING, task_width, self->subjects->task.function ? "function" : "cast", name_width,
           "by", "inputs", "different", "failed", "worst ULP");
    for (size_t i = 0; i < self->count; i++) {
        const lf_check_report *report = &self->reports[i];
        print_line(task_width, task_to_text(&self->subjects[i].task).text, name_width,
                   self->subjects[i].name, report->all);
        for (int lane = 0; lane < LF_CHECK_LANES && lanes_differ(report); lane++)
            print_line(task_width, "", name_width, lane ? "  lane 1" : "  lane 0",
                       report->lanes[lane]);
    }
}

static const char *group_of(const lf_check_task *task) {
    return task->function ? lf_function_describe(task->function)->name : lf_type_name(task->from);
}

static void add_tally(lf_check_tally *sum, lf_check_tally more) {
    *sum = (lf_check_tally){sum->tried + more.tried, sum->different + more.different,
                            sum->failed + more.failed, MAX(sum->worst_ulps, more.worst_ulps)};
}

static void print_groups(const number_check *self) {
    enum { GROUP_WIDTH = 11, COUNT_WIDTH = 6 };
    printf(HEADING, GROUP_WIDTH, self->subjects->task.function ? "function" : "casts from",
           COUNT_WIDTH, "checks", "inputs", "different", "failed", "worst ULP");
    for (size_t first = 0, end = 0; first < self->count; first = end) {
        const char *group = group_of(&self->subjects[first].task);
        lf_check_tally sum = {};
        for (; end < self->count && group_of(&self->subjects[end].task) == group; end++)
            add_tally(&sum, self->reports[end].all);
        char count[24];
        snprintf(count, sizeof count, "%*zu", COUNT_WIDTH, end - first);
        print_line(GROUP_WIDTH, group, COUNT_WIDTH, count, sum);
    }
}

static void print_item(const char *before, lf_type type, uint64_t bits) {
    printf("%s%s (0x%0*" PRIx64 ")", before, item_to_text(type, bits).text,
           (int)(lf_type_bits(type) + 3) / 4, bits);
}

static void print_failure(const number_check *self, size_t index) {
    const lf_check_subject *subject = &self->subjects[index];
    const lf_check_report *report = &self->reports[index];
    printf("\n%s by %s: %" PRIu64 " of %" PRIu64 " inputs fail\n",
           task_to_text(&subject->task).text, subject->name, report->all.failed, report->all.tried);
    for (int32_t i = 0; i < report->example_count; i++) {
        const lf_check_example *example = &report->examples[i];
        for (int32_t j = 0; j < operand_count(&subject->task); j++)
            print_item(j ? ", " : "  ", subject->task.from, example->inputs[j]);
        if (subject->lanes > 1)
            printf(" in lane %d", example->lane);
        print_item(" gives ", subject->task.to, example->got);
        print_item(", not ", subject->task.to, example->expected);
        putchar('\n');
    }
    printf("  %s\n", repeat_subject(self, subject).text);
}

void print_numbers_table(const number_check *self, bool each) {
    each |= self->settings->native;
    (each || self->count <= MOST_LINES ? print_each : print_groups)(self);
    lf_check_tally sum = {};
    size_t shown = 0;
    for (size_t i = 0; i < self->count; i++) {
        add_tally(&sum, self->reports[i].all);
        if (self->reports[i].all.failed && (each || shown < MOST_FAILURES_SHOWN)) {
            print_failure(self, i);
            shown++;
        }
    }
    if (shown < self->failures)
        printf("\n%zu more checks fail; --verbose or --json shows them\n", self->failures - shown);
    printf("\n%s: %s passed %zu of %zu checks of %s, on %" PRIu64 " inputs, by %s, in %.2f s\n",
           self->failures ? "FAILED" : "PASSED", self->device, self->count - self->failures,
           self->count, self->title, sum.tried, validators_to_text(self->validators).text,
           self->seconds);
}
