#include "ops/gather/sorting.h"

#include "backend/context.h"
#include "ops/sort/entry.h"

lf_status lf_index_sort(lf_context *context, const lf_index_plan *plan,
                        const lf_index_sorting *arrays) {
    int64_t shape[LF_MAX_RANK], strides[LF_MAX_RANK];
    int32_t last = plan->line_count > 1 ? plan->lines.count : 0;
    for (int32_t i = 0; i <= last; i++) {
        const lf_axis *axis = i < last ? &plan->lines.axes[i] : &plan->along;
        shape[i] = axis->length;
        strides[i] = axis->strides[LF_LIST] / plan->item_size;
    }
    lf_device device = context->processor->device;
    lf_type key_type = arrays->wide ? LF_U64 : LF_U32;
    lf_type step_type = lf_index_step_size(plan) == 8 ? LF_I64 : LF_I32;
    lf_tensor keys = {arrays->keys, device, last + 1, key_type, shape};
    lf_tensor sorted = {arrays->sorted_keys, device, last + 1, key_type, shape};
    lf_tensor values = {plan->list, device, last + 1, plan->type, shape, strides};
    lf_tensor cargo = {arrays->cargo, device, last + 1, arrays->carried ? plan->type : step_type,
                       shape};
    lf_tensor count = {arrays->count, device, 0, LF_I64};
    lf_sort_options options = {sizeof options, last,
                               .end_bit = LF_MAXIMUM(lf_log2_up(plan->length + 1), 1),
                               .count = arrays->count ? &count : nullptr};
    const lf_tensor *tensors[] = {&keys, &sorted, &values, &cargo};
    const char *names[] = {"indices", "indices", arrays->carried ? "values" : nullptr, "values"};
    return lf_sort_operands(context, arrays->carried ? LF_PAYLOAD_VALUES : LF_PAYLOAD_INDICES,
                            tensors, names, &options);
}
