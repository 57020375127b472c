/* Chooses how kernels find the bins of a channel. */
#include "ops/histogram/plan.h"

#include <float.h>

/* False if the range holds no word. */
static bool plan_integers(const lf_extent *extent, lf_binning *binning, lf_bin_rule *rule) {
    __int128 lowest = lf_clamp_to_words(binning->type, extent->first);
    __int128 end = lf_clamp_to_words(binning->type, extent->last + 1);
    if (lowest == end)
        return false;
    /* Equal ends lie in the middle of their range. */
    __int128 width = extent->width ?: 2, skipped = extent->width ? lowest - extent->first : 1;
    *rule = (lf_bin_rule){.lowest = (uint64_t)lowest, .span = (uint64_t)(end - 1 - lowest)};
    int shift = 0, most = lf_item_size(binning->type) == 8 ? 63 : 31;
    while (shift < most && (__int128)binning->bins << shift < width)
        shift++;
    if (skipped == 0 && (__int128)binning->bins << shift == width) {
        binning->method = LF_BINS_SHIFTED;
        rule->shift = (uint64_t)shift;
        return true;
    }
    if (skipped == 0 && width > binning->bins && width <= 1LL << 32) {
        binning->method = LF_BINS_SCALED;
        rule->fraction = (uint64_t)((((__int128)binning->bins << 64) + width - 1) / width);
        return true;
    }
    binning->method = LF_BINS_INTEGERS;
    rule->width = (uint64_t)width;
    rule->excess = (uint64_t)(skipped * binning->bins);
    rule->scale = binning->bins / (double)width;
    rule->offset = (double)skipped * rule->scale;
    return true;
}

double lf_edge_error(lf_type type, const lf_bin_rule *rule) {
    double largest = LF_MAXIMUM(__builtin_fabs(rule->low), __builtin_fabs(rule->high));
    double most = type == LF_F64 ? DBL_MAX / 4 : type == LF_F16 ? 65504 : FLT_MAX;
    if (largest > most || rule->step < 0x1p-1000)
        return __builtin_inf();
    double narrowing = type == LF_F64   ? 0
                       : type == LF_F16 ? largest * 0x1p-11 + 0x1p-25
                                        : largest * 0x1p-24 + 0x1p-150;
    return (largest * 0x1p-50 + narrowing) / rule->step;
}

static lf_bin_method method_for_floats(lf_type type, const lf_bin_rule *rule) {
    double error = lf_edge_error(type, rule);
    return type == LF_F16 ? LF_BINS_TABLE
           : error < 0.49 ? LF_BINS_FLOATS
           : error < 1.49 ? LF_BINS_ROUGH_FLOATS
                          : LF_BINS_TABLE;
}

lf_binning lf_binning_of(const lf_histogram_plan *plan, int64_t channel, lf_bin_rule *rule) {
    lf_binning binning = {plan->edges, plan->type, plan->bins, LF_BINS_TABLE,
                          lf_type_is_float(plan->type)};
    *rule = (lf_bin_rule){};
    if (plan->edges.data) {
        binning.edges.data += channel * plan->edges.channel_stride;
        return binning;
    }
    lf_extent extent = lf_extent_of(plan, channel);
    if (extent.exact && plan_integers(&extent, &binning, rule))
        return binning;
    *rule = (lf_bin_rule){.low = extent.low, .high = extent.high};
    if (extent.exact) /* a table of no word */
        rule->low = rule->high = DBL_MAX;
    rule->step = (rule->high - rule->low) / plan->bins;
    if (binning.floating)
        binning.method = method_for_floats(plan->type, rule);
    if (rule->step >= 0x1p-1000)
        rule->scale = 1 / rule->step;
    return binning;
}
