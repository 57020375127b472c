/* Sorts lines. Short ones that follow each other go in batches. Those that lie otherwise, as
 * columns do, are first gathered into a panel where they do. */
#include "ops/common/boxes.h"
#include "ops/sort/cpu/job.h"

typedef struct walk {
    const lf_sort_job *job;
    lf_boxes boxes;
    int32_t batch_lines;
} walk;

/* One axis of a copy. */
typedef struct course {
    int64_t length, to, from;
} course;

/* Loops along `inner`, and then along the other two. */
static void copy_pieces(const lf_sort_job *job, char *to, const char *from, course outer,
                        course middle, course inner, int64_t size) {
    for (int64_t first = 0; first < inner.length; first += LF_SORT_PANEL_STEP) {
        lf_pieces pieces = {LF_MINIMUM(inner.length - first, LF_SORT_PANEL_STEP), size, inner.to,
                            inner.from};
        for (int64_t i = 0; i < outer.length; i++)
            for (int64_t j = 0; j < middle.length; j++)
                job->mover->move(to + i * outer.to + j * middle.to + first * inner.to,
                                 from + i * outer.from + j * middle.from + first * inner.from,
                                 &pieces);
    }
}

static void copy_panel(const lf_sort_job *job, char *to, const char *from, course outer,
                       course across, course along, int64_t size) {
    if (along.to == size && along.from == size)
        size *= along.length, along.length = 1;
    const lf_sort_word_kernels *tiles = size == 8 ? job->words64 : job->words32;
    course rows = along.to == size ? along : across, columns = along.to == size ? across : along;
    if ((size == 4 || size == 8) && rows.to == size && columns.from == size &&
        LF_MINIMUM(rows.length, columns.length) >= tiles->lanes)
        for (int64_t i = 0; i < outer.length; i++)
            tiles->transpose(to + i * outer.to, columns.to, from + i * outer.from, rows.from,
                             rows.length, columns.length);
    else if (across.length >= LF_SHORT_RUN ||
             across.length >= LF_MAXIMUM(outer.length, along.length))
        copy_pieces(job, to, from, outer, along, across, size);
    else if (along.length >= outer.length)
        copy_pieces(job, to, from, outer, across, along, size);
    else
        copy_pieces(job, to, from, across, along, outer, size);
}

/* Moves an input of the box to the panel, or the panel to an output. */
static void stage(const walk *self, const lf_nest_box *box, int operand, char *tensor,
                  lf_sort_column panel) {
    const lf_sort_plan *plan = self->job->plan;
    if (!tensor)
        return;
    const lf_axis *inner = lf_innermost(&plan->lines);
    bool flat = lf_boxes_are_flat(&self->boxes);
    int64_t lines = flat ? box->items : inner->length, row = plan->along.length * panel.stride;
    course courses[] = {
        {flat ? 1 : box->extent, lines * row, flat ? 0 : inner[-1].strides[operand]},
        {lines, row, inner->strides[operand]},
        {plan->along.length, panel.stride, plan->along.strides[operand]}};
    bool reads = operand == LF_KEYS || operand == LF_VALUES;
    for (int i = 0; !reads && i < 3; i++)
        courses[i] = (course){courses[i].length, courses[i].from, courses[i].to};
    copy_panel(self->job, reads ? panel.data : tensor, reads ? tensor : panel.data, courses[0],
               courses[1], courses[2], panel.stride);
}

/* `span` is the first of some lines that follow each other. `rows` describes a full batch. */
static void sort_run(const walk *self, const lf_sort_worker *worker, lf_sort_span span,
                     int32_t lines, lf_sort_rows rows) {
    int64_t length = span.count;
    for (int32_t done = 0; done < lines; done += self->batch_lines) {
        lf_sort_span part = {lf_sort_side_from(span.from, done * length),
                             lf_sort_side_from(span.to, done * length),
                             LF_MINIMUM(lines - done, self->batch_lines) * length, span.place};
        part.from.index = 0;
        if (part.count == length) {
            lf_sort_one(worker, &part);
        } else {
            rows.items = (int32_t)part.count;
            lf_sort_batch(worker, &part, &rows);
        }
    }
}

static void sort_box(const walk *self, const lf_sort_worker *worker, int64_t index, int32_t seat,
                     lf_sort_rows rows) {
    const lf_sort_job *job = self->job;
    lf_nest_box box = lf_boxes_get(&self->boxes, index);
    lf_sort_span line = lf_sort_line(job->plan, lf_axes_locate(&job->plan->lines, box.first));
    line.place = seat * line.count;
    if (job->panel_lines == 0)
        return sort_run(self, worker, line, box.items, rows);
    lf_sort_side panel = {{lf_sort_at(worker, job->places.panel_keys), job->key_size}};
    if (job->value_size > 0)
        panel.values =
            (lf_sort_column){lf_sort_at(worker, job->places.panel_values), job->value_size};
    lf_sort_span staged = {panel, panel, line.count, line.place};
    if (!line.from.values.data)
        staged.from.values = line.from.values;
    stage(self, &box, LF_KEYS, line.from.keys.data, panel.keys);
    stage(self, &box, LF_VALUES, line.from.values.data, panel.values);
    sort_run(self, worker, staged, box.items, rows);
    stage(self, &box, LF_SORTED_KEYS, line.to.keys.data, panel.keys);
    stage(self, &box, LF_SORTED_VALUES, line.to.values.data, panel.values);
}

static void sort_boxes(const void *argument, lf_member *member) {
    const walk *self = argument;
    const lf_sort_job *job = self->job;
    lf_sort_worker worker = {job, member->memory};
    lf_sort_rows rows = {};
    if (self->batch_lines > 1) {
        int32_t *lengths = lf_sort_at(&worker, job->places.list);
        for (int32_t i = 0; i < self->batch_lines; i++)
            lengths[i] = (int32_t)job->plan->along.length;
        rows = (lf_sort_rows){self->batch_lines * lengths[0], .lengths = lengths};
        job->words32->number_places(&rows, lf_sort_at(&worker, job->places.places));
    }
    for (lf_range boxes; lf_member_next(member, &boxes);)
        for (int64_t index = boxes.first; index < boxes.end; index++)
            sort_box(self, &worker, index, member->seat, rows);
}

void lf_sort_lines(const lf_sort_job *job, const lf_team *team) {
    const lf_sort_plan *plan = job->plan;
    if (job->shares_lines) {
        lf_sort_worker leader = lf_sort_leader(job, team);
        for (int64_t index = 0; index < plan->line_count; index++) {
            lf_sort_span line = lf_sort_line(plan, lf_axes_locate(&plan->lines, index));
            lf_sort_one(&leader, &line);
        }
        return;
    }
    int64_t batch = LF_MAXIMUM(LF_SORT_BATCH_ITEMS / plan->along.length, 1);
    int64_t lines = job->panel_lines ? job->panel_lines : lf_sort_lines_follow(plan) ? batch : 1;
    walk self = {job, lf_boxes_cut(&plan->lines, lines)};
    self.batch_lines = (int32_t)LF_MINIMUM(batch, self.boxes.items);
    lf_team_run(team, self.boxes.count, sort_boxes, &self);
}
