/* Cuts a plan into sheets, and shares them among threads. */
#include "ops/gather/cpu/job.h"

void lf_sheets_orient(const lf_index_plan *plan, bool rows, lf_index_job *job) {
    job->plan = plan;
    job->row_bytes = rows ? lf_index_row_of(plan, 1).bytes : plan->item_size;
    int32_t slice_axes = plan->slice.count - (job->row_bytes > plan->item_size);
    lf_axis across = lf_index_across(plan, slice_axes, &job->others);
    job->along_inner = lf_index_is_inner(plan, &across);
    job->inner = job->along_inner ? plan->along : across;
    job->outer = job->along_inner ? across : plan->along;
    bool far = plan->length * lf_magnitude(plan->step) > LF_STRIP_BYTES;
    job->ahead = far && job->along_inner
                     ? LF_MINIMUM(lf_divide_up(LF_AHEAD_ROW_BYTES, job->row_bytes), LF_AHEAD_ITEMS)
                     : 0;
}

int64_t lf_sheets_cut(lf_index_job *job, int64_t most_width, int32_t threads) {
    const lf_index_plan *plan = job->plan;
    bool gathers = plan->kind == LF_GATHER;
    int64_t elements = lf_divide_up(LF_SHEET_BYTES, LF_MAXIMUM(job->row_bytes, 8)), others = 1;
    for (int32_t i = 0; i < job->others.count; i++)
        others *= job->others.axes[i].length;
    if (job->along_inner) {
        job->inner_block = gathers ? LF_MINIMUM(elements, job->inner.length) : job->inner.length;
        job->outer_block = lf_divide_up(elements, job->inner_block);
    } else {
        int64_t bytes = LF_STRIP_BYTES / LF_MAXIMUM(plan->length, 1) & -LF_LEAST_STRIP_BYTES;
        bytes = bytes == 0 ? LF_MOST_STRIP_BYTES : LF_MINIMUM(bytes, LF_MOST_STRIP_BYTES);
        job->inner_block = LF_MINIMUM(lf_divide_up(bytes, job->row_bytes), most_width);
        int64_t share =
            LF_MAXIMUM(lf_divide_up(job->inner.length, threads) * job->row_bytes, LF_CACHE_LINE);
        if (!gathers && others < threads)
            job->inner_block = LF_MINIMUM(job->inner_block, lf_divide_up(share, job->row_bytes));
        job->inner_block = LF_MINIMUM(job->inner_block, job->inner.length);
        job->outer_block = gathers ? lf_divide_up(elements, job->inner_block) : job->outer.length;
    }
    int64_t sheets = others * lf_divide_up(job->outer.length, job->outer_block) *
                     lf_divide_up(job->inner.length, job->inner_block);
    int64_t width = job->row_bytes * (job->along_inner ? 1 : job->inner_block);
    bool stores = job->kernel == lf_scatter_sheet;
    job->parts = 1;
    if (!gathers && job->row_bytes >= LF_WIDE_ROW_BYTES)
        job->parts = LF_MINIMUM(lf_divide_up(threads, sheets), job->row_bytes / 8);
    else if (stores && plan->length * width > LF_SPLIT_BYTES)
        job->parts = LF_MINIMUM(lf_divide_up(threads, sheets), LF_MOST_PARTS);
    job->dense = job->along_inner && job->parts == 1 && plan->step == job->row_bytes &&
                 job->inner.strides[LF_LIST] == job->row_bytes &&
                 job->inner.strides[LF_INDICES] == (plan->wide ? 8 : 4);
    return sheets * job->parts;
}

/* Takes the next digit of a task's number, and narrows an axis to that block of it. */
static void narrow(int64_t *task, int64_t block, lf_axis *axis, lf_offsets *at) {
    if (block >= axis->length)
        return;
    int64_t blocks = lf_divide_up(axis->length, block), first = *task % blocks * block;
    *task /= blocks;
    axis->length = LF_MINIMUM(axis->length - first, block);
    for (int operand = LF_LIST; operand <= LF_INDICES; operand++)
        at->of[operand] += first * axis->strides[operand];
}

static lf_sheet sheet_of(const lf_index_job *job, int64_t task) {
    const lf_index_plan *plan = job->plan;
    lf_sheet sheet = {.outer = job->outer, .inner = job->inner, .span = plan->length};
    lf_offsets at = {};
    if (job->parts > 1) {
        int64_t span = lf_divide_up(plan->length, job->parts);
        sheet.low = LF_MINIMUM(task % job->parts * span, plan->length);
        sheet.span = LF_MINIMUM(plan->length - sheet.low, span);
        task /= job->parts;
    }
    if (job->along_inner)
        narrow(&task, job->inner_block, &sheet.inner, &at);
    narrow(&task, job->outer_block, &sheet.outer, &at);
    if (!job->along_inner)
        narrow(&task, job->inner_block, &sheet.inner, &at);
    lf_offsets rest = lf_axes_locate(&job->others, task);
    sheet.list = plan->list + (at.of[LF_LIST] + rest.of[LF_LIST]);
    sheet.table = plan->table + (at.of[LF_TABLE] + rest.of[LF_TABLE]);
    sheet.indices = plan->indices + (at.of[LF_INDICES] + rest.of[LF_INDICES]);
    return sheet;
}

void lf_sheets_work(const void *given, lf_member *member) {
    const lf_index_job *job = given;
    for (lf_range tasks; lf_member_next(member, &tasks);)
        for (int64_t task = tasks.first; task < tasks.end; task++) {
            lf_sheet sheet = sheet_of(job, task);
            if (!job->kernel(job, &sheet, member->memory))
                __atomic_store_n(job->sound, false, __ATOMIC_RELAXED);
        }
}
