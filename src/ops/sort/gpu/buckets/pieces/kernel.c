/* The kernel that moves the keys, in three launches. A block gathers a *piece* into shared memory,
 * sorts it, and writes it whole. So no store fills part of a sector, and no block waits.
 *
 *     step     a piece is                             sorted by
 *     high     a tile of the input                    the high digit of its keys' buckets
 *     low      a high digit's runs in some tiles      the low digit
 *     finish   a bucket: its run in each such piece   the keys
 *
 *     tiles    [a a b b b c][a a a b c c][a b b c c c]
 *     pieces   [a a a a a a][b b b b b b][c c c c c c]
 *
 * A split notes where each digit's run ends. Pieces with neighbouring runs are taken together, so
 * the sectors that they share are read from memory once. The method is that of Stehle and
 * Jacobsen's hybrid radix sort, but with gathering in place of scattering. */
#include "ops/sort/gpu/buckets/pieces/gather.h"
#include "ops/sort/gpu/buckets/pieces/merge.h"
#include "ops/sort/gpu/buckets/pieces/rounds.h"
#include "ops/sort/gpu/buckets/pieces/write.h"

LF_DEVICE uint32_t tiles_of(const lf_bucket_control *control) {
    return LF_DIVIDE_UP(control->count, LF_PIECE);
}

LF_DEVICE uint32_t count_pieces(const lf_bucket_arguments *job) {
    const lf_bucket_control *control = job->control;
    return takes_tiles(job) ? tiles_of(control)
           : FINISHES       ? control->digits << job->low_bits
                            : control->pieces;
}

/* The high one, after the first step. */
LF_DEVICE uint32_t digit_of_piece(const lf_bucket_arguments *job, uint32_t number) {
    if (FINISHES)
        return number >> job->low_bits;
    const lf_bucket_control *control = job->control;
    if (!control->few)
        return number % control->digits;
    uint32_t digit = 0;
    LF_ROLLED
    for (uint32_t step = LF_SPLIT_DIGITS / 2; step > 0; step /= 2)
        if (digit + step < control->digits && control->cuts[digit + step].earlier <= number)
            digit += step;
    return digit;
}

LF_DEVICE piece describe_piece(const lf_bucket_arguments *job, uint32_t number) {
    const lf_bucket_control *control = job->control;
    if (takes_tiles(job))
        return (piece){.source = number * LF_PIECE,
                       .count = lf_smaller(control->count - number * LF_PIECE, LF_PIECE),
                       .target = number * LF_PIECE,
                       .row = number};
    uint32_t digit = digit_of_piece(job, number), row = digit << job->low_bits;
    lf_digit_cut cut = control->cuts[digit];
    if (FINISHES)
        return (piece){.source = cut.start,
                       .stride = cut.piece,
                       .first_row = row,
                       .rows = LF_DIVIDE_UP(cut.count, cut.piece),
                       .column = number - row,
                       .count = LF_PIECE,
                       .target = cut.start};
    uint32_t index = control->few ? number - cut.earlier : number / control->digits;
    uint32_t before = index * cut.piece;
    if (before >= cut.count)
        return (piece){};
    lf_piece_start start = job->piece_starts[number];
    uint32_t tile = start.band * LF_BAND_TILES;
    uint32_t last_band = before + cut.piece < cut.count
                             ? job->piece_starts[number + piece_step(control)].band
                             : tiles_of(control);
    return (piece){.source = tile * LF_PIECE,
                   .stride = LF_PIECE,
                   .first_row = tile,
                   .rows = lf_smaller((last_band + 1) * LF_BAND_TILES, tiles_of(control)) - tile,
                   .column = digit,
                   .skip = start.skip,
                   .count = lf_smaller(cut.count - before, cut.piece),
                   .target = cut.start + before,
                   .row = row + index};
}

/* Of a split, with a thread for each digit. Returns the keys of a bucket so far. */
LF_DEVICE uint32_t publish_run(const lf_bucket_arguments *job, load part, uint32_t bin) {
    uint32_t digit = this_thread(), count = bin & UINT16_MAX,
             bits = place_in_bucket_number(job).bits;
    bool high = takes_tiles(job);
    if (digit >> bits)
        return 0;
    (high ? job->tile_ends : job->piece_ends)[(part.row << bits) + digit] = (uint16_t)(bin >> 16);
    if (count == 0)
        return 0;
    if (!high)
        return lf_device_add(job->sizes + (part.row >> bits << bits) + digit, count);
    lf_device_add32(job->bands + (part.row / LF_BAND_TILES << bits) + digit, count);
    lf_device_add32(job->totals + digit, count);
    return 0;
}

/* Sorts and writes a piece, and starts to gather the next. Bare keys leave room for that early. */
LF_DEVICE void take_turn(const lf_bucket_arguments *job, load part, const piece *next,
                         load *gathered) {
    uint32_t skip = part.more ? part.done + part.count : 0;
    run mine = run_in(job, next, this_thread());
    LF_ROLLED
    for (bool again = false;; again = true) {
        uint32_t bin = 0, earlier = 0;
        if (TAGGED && !FINISHES && again) {
            load_cells(job, state()->cells, THREADS);
            lf_copy_wait();
            lf_block_barrier();
        }
        if (!FINISHES && is_last(job))
            keep_order(part);
        else if (part.count > 0)
            bin = sort_piece(job, part, again);
        if (part.count > 0 && !again && !is_last(job))
            earlier = publish_run(job, part, bin);
        LF_FORGET(mine.end); /* or its first use, and the wait for it, come before the sort */
        LF_FORGET(mine.begin);
        if (!TAGGED && !again)
            *gathered = gather(job, next, mine, skip);
        if (TAGGED)
            prefetch_run(job, next, mine);
        if (FINISHES && part.done > 0)
            merge_piece(job, part);
        else if (part.count > 0)
            write_piece(job, part);
        if (earlier + (bin & UINT16_MAX) > LF_LARGEST_BUCKET && !FINISHES)
            give_up(job);
        lf_block_barrier();
        if ((!TAGGED && !FINISHES) || part.count == 0 || !state()->disordered)
            break;
    }
    if (TAGGED && !is_last(job))
        load_cells(job, state()->cells, THREADS);
    if (TAGGED)
        *gathered = gather(job, next, mine, skip);
}

LF_KERNEL(bucket_pieces, THREADS, lf_bucket_arguments) {
    const lf_bucket_arguments *job = &arguments;
    block_state *own = state();
    clear_counters();
    if (FINISHES) /* so that all its tags are slots */
        clear_chunks(own->stage, sizeof own->stage, this_thread(), THREADS);
    lf_await_earlier_kernels();
    if (was_given_up(job) || (FINISHES && job->control->few))
        return;
    if (!FINISHES && !TAGGED)
        load_cells(job, own->cells, THREADS);
    if (this_thread() == 0) {
        own->loads[0] = (load){};
        own->window = job->control->window;
        own->few = job->control->few;
    }
    uint32_t pieces = count_pieces(job), blocks = lf_block_count(0);
    /* The first turn has nothing to sort, and the last nothing to gather. */
    LF_ROLLED
    for (uint32_t turn = 0, taken = 0;; turn++) {
        lf_copy_wait();
        lf_block_barrier();
        load part = own->loads[turn % 2];
        part.more &= FINISHES;
        if (!part.more && lf_block_index() + taken * blocks >= pieces + blocks)
            return;
        if (!part.more && taken++ % LF_PIECES_LISTED == 0) {
            uint32_t number = lf_block_index() + (taken - 1 + this_thread()) * blocks;
            if (this_thread() < LF_PIECES_LISTED)
                own->list[this_thread()] =
                    number < pieces ? describe_piece(job, number) : (piece){};
            lf_block_barrier();
        }
        take_turn(job, part, &own->list[(taken - 1) % LF_PIECES_LISTED], &own->loads[1 - turn % 2]);
    }
}
