/* A reduction for one operator; see ../combine.h and ../reduce.h.
 *
 * Every step adds levels to one tree of neighbours, so how the levels are shared out among the
 * steps cannot change the result:
 *
 *     a thread          folds its own items
 *     `span` threads    fold by shuffles, and write a partial result to shared memory
 *     the first warp    reads a row of those in each lane, folds it, and folds by shuffles */

/* Folds the first `real` of `each` items, which it overwrites. */
LF_DEVICE LF_ITEM LF_OWN(fold_items)(LF_ITEM *items, uint32_t each, uint32_t real,
                                     LF_OWN(options) options) {
    LF_UNROLL
    for (uint32_t step = 1; step < each; step *= 2) {
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            if ((i & (2 * step - 1)) == step && i < real)
                items[i - step] = LF_APPLY(items[i - step], items[i]);
    }
    return items[0];
}

/* Whether the items are words, of which one instruction folds `width`. */
LF_DEVICE bool LF_OWN(folds_at_once)(uint32_t width) {
#if defined(LF_FOLD) && LF_WAVE_FOLDS
    return LF_FOLD != LF_FOLD_NONE && width == LF_WAVE_SIZE;
#else
    return (void)width, false;
#endif
}

LF_DEVICE LF_ITEM LF_OWN(apply_if)(bool condition, LF_ITEM earlier, LF_ITEM later,
                                   LF_ITEM otherwise, LF_OWN(options) options) {
    if (!LF_OWN(folds_at_once)(LF_WAVE_SIZE))
        return condition ? LF_APPLY(earlier, later) : otherwise;
    /* Any two words may be combined, and in this form it takes one instruction. */
    LF_ITEM both = LF_APPLY(earlier, later);
    lf_forget(&both, sizeof both);
    return condition ? both : otherwise;
}

/* Each lane gets the fold of the lanes from its own to `last`, which is less than `span` away. */
LF_DEVICE LF_ITEM LF_OWN(fold_down)(uint32_t width, uint32_t span, LF_ITEM value, uint32_t last,
                                    LF_OWN(options) options) {
    LF_UNROLL
    for (uint32_t step = 1; step < span; step *= 2) {
        LF_ITEM later = value;
        bool taken = lf_shuffle_bytes(&later, sizeof later, LF_FROM_ABOVE, step, last, width);
        value = LF_OWN(apply_if)(taken, value, later, value, options);
    }
    return value;
}

/* Folds each aligned `span` lanes into the first, or `everywhere` into all. Only the lanes whose
 * `index` is below `real` count, and `whole` says that all are. */
LF_DEVICE LF_ITEM LF_OWN(fold_lanes)(uint32_t width, uint32_t span, LF_ITEM value, uint32_t index,
                                     uint32_t real, bool whole, bool everywhere,
                                     LF_OWN(options) options) {
#if defined(LF_FOLD) && LF_WAVE_FOLDS
    if (LF_OWN(folds_at_once)(span))
        return (LF_ITEM)lf_wave_fold(
            LF_FOLD, (uint32_t)(whole || index < real ? value : LF_OWN(identity)()));
#endif
    if (LF_COMMUTES && whole) {
        LF_UNROLL
        for (uint32_t step = 1; step < span; step *= 2) {
            LF_ITEM other = value;
            lf_warp_shuffle_xor(&other, sizeof other, step, width);
            value = LF_APPLY(value, other);
        }
        return value;
    }
    uint32_t first = index & (0 - span), lane = lf_lane_index() & (width - span);
    uint32_t rest = whole ? span - 1 : lf_smaller(span - 1, lf_larger(real, first + 1) - 1 - first);
    value = LF_OWN(fold_down)(width, span, value, lane + rest, options);
    if (everywhere && span > 1)
        lf_warp_shuffle(&value, sizeof value, lane, width);
    return value;
}

/* Folds the first `real` of the partial results, in the first lane of each `lanes`. */
LF_DEVICE LF_ITEM LF_OWN(rake)(lf_staging stage, uint32_t partials, uint32_t real, uint32_t rank,
                               bool everywhere, LF_OWN(options) options) {
    uint32_t each = stage.row / stage.size, rows = lf_parts(partials, each);
    uint32_t lanes = lf_power_above(rows), row = rank % lanes, first = row * each;
    uint32_t own = real == lanes * each ? each : lf_larger(real, first) - first;
    LF_ITEM items[LF_LONGEST_RAKE] = {};
    if (partials % each != 0) {
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            if (i < own)
                lf_stage_get(stage, first + i, &items[i]);
    } else if (row < rows) {
        lf_stage_get_row(stage, row, items);
    }
    LF_ITEM value = LF_OWN(fold_items)(items, each, own, options);
#ifdef LF_NEUTRAL /* it changes no bit, and is cheaper than a test at each step */
    value = first < real ? value : LF_NEUTRAL;
    real = lanes * each;
#endif
    return LF_OWN(fold_lanes)(LF_TEAM_LANES, lanes, value, row, lf_parts(real, each),
                              real > (lanes - 1) * each, everywhere, options);
}

LF_DEVICE LF_ITEM LF_OWN(reduce_block)(lf_group group, LF_ITEM value, uint32_t real,
                                       bool everywhere, void *storage, bool quick,
                                       LF_OWN(options) options) {
    uint32_t threads = lf_group_threads(group), rank = lf_group_rank(group);
    quick = quick && !everywhere;
    uint32_t span = quick ? lf_raked_span(group, sizeof value) : (uint32_t)LF_TEAM_LANES;
    uint32_t partials = lf_parts(threads, span), each = lf_smaller(partials, LF_LONGEST_RAKE);
    if (span < LF_TEAM_LANES || sizeof value > LF_RAKED_BYTES ||
        (partials > each && LF_OWN(folds_at_once)(span)))
        each = lf_power_above(lf_parts(partials, LF_TEAM_LANES));
    lf_staging stage = lf_stage_partials(storage, group, partials, each, sizeof value);

    value = LF_OWN(fold_lanes)(LF_TEAM_LANES, span, value, rank, real,
                               real == threads && threads % span == 0, false, options);
    if (rank % span == 0)
        lf_stage_put(stage, rank / span, &value);
    lf_group_barrier(group);

    real = lf_parts(real, span);
    /* A short last warp lacks the lanes to rake for itself. */
    bool by_all = everywhere && (partials == each || threads % LF_TEAM_LANES == 0);
    if (by_all || rank < (partials == each ? 1U : (uint32_t)LF_TEAM_LANES))
        value = LF_OWN(rake)(stage, partials, real, rank, by_all, options);
    if (everywhere && !by_all) {
        lf_group_barrier(group);
        if (rank == 0)
            lf_stage_put(stage, 0, &value);
        lf_group_barrier(group);
        lf_stage_get(stage, 0, &value);
    }
    return value;
}

LF_DEVICE LF_ITEM LF_OWN(reduce_tile)(lf_group group, LF_ITEM *items, uint32_t each, uint32_t count,
                                      bool everywhere, void *storage, bool quick,
                                      LF_OWN(options) options) {
    uint32_t real = lf_real_threads(group, each, count);
    uint32_t span = lf_power_above(lf_group_threads(group));
    LF_ITEM value = LF_OWN(fold_items)(items, each, lf_own_count(group, each, count), options);
    if (lf_is_one_team(group))
        value = LF_OWN(fold_lanes)(lf_team_width(group), span, value, lf_group_rank(group), real,
                                   real == span, everywhere, options);
    else
        value = LF_OWN(reduce_block)(group, value, real, everywhere, storage, quick, options);
    return count == 0 ? LF_OWN(identity)() : value;
}
