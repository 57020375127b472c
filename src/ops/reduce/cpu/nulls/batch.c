#include "ops/reduce/cpu/nulls/batch.h"

#include "core/type.h"

#include <string.h>

enum { ROWS_AHEAD = 16 }; /* that a panel prefetches */

lf_batch *lf_batch_start(const lf_nulls_job *job, char *memory) {
    lf_batch *self = (lf_batch *)memory;
    self->job = job;
    self->listed = self->count = 0;
    return self;
}

/* Neighbouring flags, as bytes. Writes whole groups of eight. */
LF_INLINE void expand_flags(lf_flags first, int32_t count, uint8_t *bytes) {
    if (!first.bits) {
        memcpy(bytes, first.data, (size_t)count);
        return;
    }
    for (int32_t at = 0; at < count; at += 8) {
        uint32_t flags = first.data[at / 8];
        if (first.first_bit > 0 && (int32_t)first.first_bit + count - at > 8)
            flags |= (uint32_t)first.data[at / 8 + 1] << 8;
        uint64_t spread =
            (uint8_t)(flags >> first.first_bit) * 0x0101010101010101U & 0x8040201008040201U;
        memcpy(bytes + at, &spread, sizeof spread);
    }
}

static void fold_alone(lf_batch *self, const lf_piece *piece) {
    const lf_nulls_job *job = self->job;
    const lf_port *port = &job->port;
    const char *lanes = job->plan->input + piece->value;
    int32_t length = piece->length, rows = 1 << lf_log2_up(length);
    lf_flags flags = lf_flags_after(job->valid, piece->flag);
    const uint8_t *valid = flags.data;
    if (port->convert || !lf_port_has_slack(port, lanes, (int64_t)rows * port->item_size)) {
        lf_port_read_run(port, (char *)self->lanes, lanes, length, port->item_size, nullptr);
        lanes = (const char *)self->lanes;
    }
    if (flags.bits || length < rows) {
        expand_flags(flags, length, self->valid);
        memset(self->valid + length, 0, (size_t)(rows - length));
        valid = self->valid;
    }
    lf_lookahead ahead = lf_port_lookahead(port, job->plan->input + piece->value, port->item_size,
                                           (int64_t)LF_TILE * port->item_size);
    job->kernels->fold_tile(&job->plan->rule, &(lf_panel){lanes, valid, self->items, rows, ahead},
                            piece);
}

void lf_batch_add(lf_batch *self) {
    const lf_piece *piece = lf_batch_next(self);
    if (self->job->neighbours && piece->length >= LF_LEAST_ALONE)
        fold_alone(self, piece);
    else if (++self->count == LF_PANEL_COLUMNS)
        lf_batch_flush(self);
}

/* These take a constant `size` of item. */
LF_INLINE void gather_rows(lf_batch *self, uint32_t size) {
    const char *input = self->job->plan->input + self->pieces[0].value;
    lf_flags valid = lf_flags_after(self->job->valid, self->pieces[0].flag);
    int64_t bytes = (int64_t)LF_PANEL_COLUMNS * size, length = self->pieces[0].length;
    for (int64_t row = 0; row < length; row++) {
        int64_t ahead = LF_MINIMUM(row + ROWS_AHEAD, length - 1);
        __builtin_prefetch(input + self->values[ahead] + bytes - 1);
        __builtin_prefetch(lf_flags_after(valid, self->flags[ahead]).data);
        memcpy((char *)self->items + row * bytes, input + self->values[row], (size_t)bytes);
        expand_flags(lf_flags_after(valid, self->flags[row]), LF_PANEL_COLUMNS,
                     self->valid + row * LF_PANEL_COLUMNS);
    }
}

LF_INLINE void gather_columns(lf_batch *self, uint32_t size, bool bits) {
    const char *input = self->job->plan->input;
    const uint8_t *flags = self->job->valid.data;
    for (int64_t column = 0, count = self->count; column < count; column++) {
        const lf_piece *piece = &self->pieces[column];
        int64_t value = piece->value, flag = piece->flag + self->job->valid.first_bit;
        for (int64_t row = 0, length = piece->length, i = column; row < length;
             row++, i += LF_PANEL_COLUMNS) {
            int64_t at = flag + self->flags[row];
            lf_store_bits((char *)self->items + i * size, size,
                          lf_load_bits(input + (value + self->values[row]), size));
            self->valid[i] = bits ? flags[at >> 3] & (uint8_t)(1 << (at & 7)) : flags[at];
        }
    }
}

LF_INLINE void gather(lf_batch *self, uint32_t size) {
    const lf_piece *pieces = self->pieces;
    bool side_by_side = self->count == LF_PANEL_COLUMNS;
    for (int64_t i = 1; side_by_side && i < LF_PANEL_COLUMNS; i++)
        side_by_side = pieces[i].value == pieces[0].value + i * size &&
                       pieces[i].flag == pieces[0].flag + i && pieces[i].length == pieces[0].length;
    if (side_by_side)
        gather_rows(self, size);
    else if (self->job->valid.bits)
        gather_columns(self, size, true);
    else
        gather_columns(self, size, false);
}

void lf_batch_flush(lf_batch *self) {
    const lf_nulls_job *job = self->job;
    const lf_port *port = &job->port;
    int32_t longest = 0;
    if (self->count == 0)
        return;
    for (int32_t i = 0; i < self->count; i++)
        longest = LF_MAXIMUM(longest, self->pieces[i].length);
    for (; self->listed < longest; self->listed++) {
        lf_offsets at = lf_axes_locate(&job->plan->reduced, self->listed);
        self->values[self->listed] = at.of[LF_INPUT];
        self->flags[self->listed] = at.of[LF_FLAGS];
    }
    int32_t rows = 1 << lf_log2_up(longest), slots = rows * LF_PANEL_COLUMNS;
    memset(self->valid, 0, (size_t)slots);
    switch (port->item_size) {
    case 1: gather(self, 1); break;
    case 2: gather(self, 2); break;
    case 4: gather(self, 4); break;
    default: gather(self, 8);
    }
    if (port->convert)
        port->convert(self->lanes, self->items, slots, port->type, port->absolute);
    lf_panel panel = {port->convert ? self->lanes : self->items, self->valid,
                      port->convert ? self->items : self->lanes, rows};
    job->kernels->fold_panel(&job->plan->rule, &panel, self->pieces, self->count);
    self->count = 0;
}
