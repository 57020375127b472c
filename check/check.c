/* lf_check: the checks of its arguments. */
#include "error.h"
#include "kernels/judge.h"
#include "run/schedule.h"

#include <math.h>
#include <string.h>

static lf_status check_function(const lf_check_task *task, size_t index) {
    const lf_function_info *info = lf_function_describe(task->function);
    if (!info)
        return failure(LF_ERROR_ARGUMENT, "subjects[%zu].task.function is %d, which is no function",
                       index, (int)task->function);
    if (task->from != LF_F16 && task->from != LF_BF16)
        return failure(LF_ERROR_TYPE, "subjects[%zu].task.from is %s, but %s takes f16 or bf16",
                       index, lf_type_name(task->from), info->name);
    lf_type to = info->compares ? LF_BOOL : task->from;
    if (task->to != to)
        return failure(LF_ERROR_TYPE, "subjects[%zu].task.to is %s, but %s of %s gives %s", index,
                       lf_type_name(task->to), info->name, lf_type_name(task->from),
                       lf_type_name(to));
    if (task->rounding != LF_NEAREST_EVEN || task->saturate)
        return failure(LF_ERROR_ARGUMENT,
                       "subjects[%zu].task has rounding %s and saturate %d, but those are for "
                       "casts; %s rounds to nearest even",
                       index, lf_rounding_name(task->rounding), task->saturate, info->name);
    return LF_OK;
}

static lf_status check_task(const lf_check_task *task, size_t index) {
    bool known = lf_type_name(task->from);
    if (!known || !lf_type_name(task->to))
        return failure(LF_ERROR_TYPE, "subjects[%zu].task.%s is %d, which is no type", index,
                       known ? "to" : "from", (int)(known ? task->to : task->from));
    if (!lf_rounding_name(task->rounding))
        return failure(LF_ERROR_ARGUMENT, "subjects[%zu].task.rounding is %d, which is no rounding",
                       index, (int)task->rounding);
    return task->function ? check_function(task, index) : LF_OK;
}

static lf_status check_subject(const lf_check_subject *subject, size_t index) {
    if (subject->size != sizeof *subject)
        return failure(LF_ERROR_ARGUMENT,
                       "subjects[%zu].size is %zu; set it to the struct's sizeof", index,
                       subject->size);
    if (subject->lanes < 0 || subject->lanes > LF_CHECK_LANES)
        return failure(LF_ERROR_ARGUMENT, "subjects[%zu].lanes is %d, but must be 1 or 2", index,
                       subject->lanes);
    if (subject->run ? subject->module || subject->kernel : !subject->module || !subject->kernel)
        return failure(LF_ERROR_ARGUMENT,
                       "subjects[%zu] must have either run, or a module and a kernel", index);
    return check_task(&subject->task, index);
}

static lf_status check_options(const lf_check_options *options) {
    if (options->size < sizeof *options)
        return failure(LF_ERROR_ARGUMENT, "options->size is %zu; set it to the struct's sizeof",
                       options->size);
    if (options->threads < 0)
        return failure(LF_ERROR_ARGUMENT, "options->threads is %d, which is negative",
                       options->threads);
    for (int lane = 0; lane < LF_CHECK_LANES; lane++) {
        lf_check_validator each = options->validators[lane];
        if ((unsigned)each.measure > LF_CHECK_RELATIVE)
            return failure(LF_ERROR_ARGUMENT,
                           "options->validators[%d].measure is %d, which is no measure", lane,
                           (int)each.measure);
        if (each.measure < LF_CHECK_ULPS && each.tolerance != 0)
            return failure(LF_ERROR_ARGUMENT,
                           "options->validators[%d].tolerance is %g, but its measure takes none",
                           lane, each.tolerance);
        if (!isfinite(each.tolerance) || each.tolerance < 0)
            return failure(LF_ERROR_ARGUMENT,
                           "options->validators[%d].tolerance is %g, but must be finite, and 0 or "
                           "more",
                           lane, each.tolerance);
    }
    return LF_OK;
}

lf_status lf_check(lf_device device, const lf_check_subject *subjects, size_t count,
                   const lf_check_options *options, lf_check_report *reports) {
    static const lf_check_options defaults = {sizeof defaults};
    options = options ? options : &defaults;
    TRY(check_options(options));
    if (count == 0)
        return failure(LF_ERROR_ARGUMENT, "count is 0, so there is nothing to check");
    if (!subjects || !reports)
        return failure(LF_ERROR_ARGUMENT, "%s is null", subjects ? "reports" : "subjects");
    for (size_t i = 0; i < count; i++)
        TRY(check_subject(&subjects[i], i));

    memset(reports, 0, count * sizeof *reports);
    TRY(run_all(device, subjects, count, options, reports));
    for (size_t i = 0; i < count; i++)
        for (int lane = 0; lane < LF_CHECK_LANES; lane++)
            merge_tally(&reports[i].all, reports[i].lanes[lane]);
    return LF_OK;
}
