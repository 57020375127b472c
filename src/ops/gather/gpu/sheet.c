#include "ops/gather/gpu/sheet.h"

void lf_gpu_sheets_orient(const lf_index_plan *plan, lf_gpu_sheets *sheets) {
    sheets->along = plan->along;
    sheets->across = lf_index_across(plan, plan->slice.count, &sheets->others);
    sheets->list.along_inner = lf_index_is_inner(plan, &sheets->across);
    sheets->table.along_inner =
        lf_spacing(plan->step) <= lf_spacing(sheets->across.strides[LF_TABLE]);
}

/* Returns whether every offset in the face fits. */
static bool lay_out(lf_axis along, lf_axis across, lf_face *face) {
    const lf_axis *inner = face->along_inner ? &along : &across;
    const lf_axis *outer = face->along_inner ? &across : &along;
    bool fits = true;
    face->inner = lf_divisor_for((uint32_t)inner->length);
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++) {
        face->hops[operand] = (int32_t)inner->strides[operand];
        face->leaps[operand] = (int32_t)outer->strides[operand];
        fits &= (inner->length - 1) * lf_magnitude(inner->strides[operand]) +
                    (outer->length - 1) * lf_magnitude(outer->strides[operand]) <=
                INT32_MAX;
    }
    return fits;
}

int64_t lf_gpu_sheets_cut(const lf_index_plan *plan, int64_t steps, int64_t width,
                          lf_gpu_sheets *sheets) {
    lf_axis along = sheets->along, across = sheets->across;
    int64_t parts = lf_divide_up(along.length, steps), groups = lf_divide_up(across.length, width);
    int64_t count = plan->line_count * plan->slice_items / across.length * groups * parts;
    along.length = LF_MINIMUM(steps, along.length);
    across.length = width;
    bool fits = lay_out((lf_axis){plan->length, {[LF_TABLE] = plan->step}},
                        (lf_axis){width, {[LF_TABLE] = across.strides[LF_TABLE]}}, &sheets->table);
    across.strides[LF_TABLE] = sheets->table.along_inner ? plan->length : 1;
    if (!lay_out(along, across, &sheets->list) || !fits || count > INT32_MAX)
        return 0;
    sheets->origins[LF_LIST] = (uintptr_t)plan->list;
    sheets->origins[LF_TABLE] = (uintptr_t)plan->table;
    sheets->origins[LF_INDICES] = (uintptr_t)plan->indices;
    sheets->length = (uint32_t)plan->length;
    sheets->index_stride = sheets->table.along_inner ? 1 : (uint32_t)width;
    sheets->steps = (uint32_t)along.length;
    sheets->width = (uint32_t)width;
    sheets->parts = lf_divisor_for((uint32_t)parts);
    sheets->groups = lf_divisor_for((uint32_t)groups);
    return count;
}
