/* Combines each value into the output, which must be able to hold every step's result. */
#pragma once

#include "ops/gather/cpu/walk.h"
#include "ops/gather/term.h"

LF_INLINE lane load_term(lf_type type, uint64_t flip, const char *item) {
    return term_from(type, (lane_bits)flip, (lane_bits)lf_load_bits(item, lf_item_size(type)));
}

LF_INLINE void store_term(lf_type type, uint64_t flip, char *item, lane term) {
    lf_store_bits(item, lf_item_size(type), term_to_item(type, (lane_bits)flip, term));
}

LF_INLINE void combine_row(lf_walk how, char *restrict list, char *restrict table) {
    int64_t size = lf_item_size(how.type);
    for (int64_t i = 0; i < how.bytes / size; i++)
        store_term(how.type, how.flip, table + i * size,
                   term_combine(how.op, load_term(how.type, how.flip, table + i * size),
                                load_term(how.type, how.flip, list + i * size)));
}

LF_INLINE bool in_place_as(const lf_index_job *job, const lf_sheet *sheet, lf_type type,
                           lf_operator op) {
    lf_walk how = {lf_item_size(type), type, op, op == LF_MAX || op == LF_OR ? job->rule.flip : 0};
    how.hastens = how.bytes >= 4 && (op == LF_SUM || op == LF_MAX);
    return job->row_bytes == how.bytes ? lf_walk_sheet(job, sheet, how, combine_row)
                                       : lf_walk_rows(job, sheet, how, combine_row);
}

LF_INLINE bool in_place_of(const lf_index_job *job, const lf_sheet *sheet, lf_type type) {
    lf_operator op = job->rule.op;
    if (type == LF_BOOL || (!LANE_IS_FLOAT && (op == LF_OR || op == LF_XOR)))
        return op == LF_OR ? in_place_as(job, sheet, type, LF_OR)
                           : in_place_as(job, sheet, type, LF_XOR);
    if (op == LF_MAX || (LANE_IS_FLOAT && type != (LANE_WIDTH == 32 ? LF_F32 : LF_F64)))
        return in_place_as(job, sheet, type, LF_MAX);
    return op == LF_SUM ? in_place_as(job, sheet, type, LF_SUM)
                        : in_place_as(job, sheet, type, LF_PROD);
}

static bool in_place(const lf_index_job *job, const lf_sheet *sheet, char *) {
    if (!LANE_IS_FLOAT && LANE_WIDTH == 32 && job->rule.type == LF_BOOL)
        return in_place_of(job, sheet, LF_BOOL);
    WITH_TERM_TYPE(job->rule.type, return in_place_of(job, sheet, type));
}
