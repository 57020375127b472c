#include "print/report.h"

#include "base/common.h"
#include "base/item.h"
#include "base/text.h"
#include "print/json.h"
#include "print/nested.h"

#include <string.h>

enum { WIDEST_NAME = 72, VALUE_WIDTH = 14 };

static const char *type_text(const stored_tensor *tensor) {
    return tensor->items.type ? lf_type_name(tensor->items.type) : "?";
}

/* Fills the columns before the result. */
static void print_cells(const report *self, const char *name, const char *type, const char *shape) {
    int used = print_escaped(stdout, name);
    printf("%*s  %-*s  %-*s", MAX(self->name_width - used, 0), "", self->type_width, type,
           self->label_count ? self->shape_width : 0, shape);
}

static void print_value_cell(const report *self, int index, const char *text) {
    printf("  %-*s", index + 1 < self->label_count ? VALUE_WIDTH : 0, text);
}

/* Waits for the first row, so that a command that fails early prints nothing. */
static void begin_once(report *self) {
    if (self->printed++ > 0)
        return;
    if (self->json)
        fputs("{\"tensors\": [", stdout);
    if (self->json || (!self->input->listed && !self->table && self->label_count > 0))
        return;
    self->name_width = (int)strlen("tensor");
    self->type_width = (int)strlen("type");
    self->shape_width = (int)strlen("shape");
    for (size_t i = 0; i < self->input->count; i++) {
        const stored_tensor *tensor = &self->input->tensors[i];
        int name = tensor->name ? print_escaped(nullptr, tensor->name) : 0;
        int shape = (int)strlen(array_shape_text(&tensor->items).text);
        self->name_width = MIN(MAX(self->name_width, name), WIDEST_NAME);
        self->type_width = MAX(self->type_width, (int)strlen(type_text(tensor)));
        self->shape_width = MAX(self->shape_width, shape);
    }
    print_cells(self, "tensor", "type", "shape");
    for (int i = 0; i < self->label_count; i++)
        print_value_cell(self, i, self->labels[i]);
    putchar('\n');
}

static void begin_row(const report *self, const stored_tensor *tensor) {
    print_cells(
        self, tensor->name ? tensor->name : "-", type_text(tensor),
        *tensor->problem && tensor->items.rank == 0 ? "?" : array_shape_text(&tensor->items).text);
}

static void print_layout_json(const array *items) {
    print_json_members(
        json_pack("{s:s, s:o}", "type", lf_type_name(items->type), "shape", shape_to_json(items)));
}

static void begin_object(const report *self, const stored_tensor *tensor) {
    fputs(self->printed > 1 ? ",\n  {" : "\n  {", stdout);
    print_json_members(json_pack("{s:o}", "name", text_to_json(tensor->name)));
    if (!*tensor->problem) {
        fputs(", ", stdout);
        print_layout_json(&tensor->items);
    }
}

static void print_results_json(const report *self, const stored_tensor *tensor,
                               const array *results) {
    begin_object(self, tensor);
    for (int i = 0; i < self->label_count; i++) {
        printf(", \"%s\": {", self->labels[i]);
        print_layout_json(&results[i]);
        if (results[i].data) {
            fputs(", \"values\": ", stdout);
            print_array_json(&results[i]);
        }
        putchar('}');
    }
    putchar('}');
}

static void print_results_bare(const report *self, const array *results) {
    for (int i = 0; i < self->label_count; i++) {
        if (self->label_count > 1)
            printf("%s:%c", self->labels[i], results[i].rank ? '\n' : ' ');
        print_array(&results[i], self->full);
        putchar('\n');
    }
}

/* Single numbers fit in the row, and arrays follow it. */
static void print_row(const report *self, const stored_tensor *tensor, const array *results) {
    bool fits = self->label_count == 0 || results->rank == 0;
    begin_row(self, tensor);
    for (int i = 0; fits && i < self->label_count; i++)
        print_value_cell(
            self, i,
            item_to_text(results[i].type, item_at(results[i].type, results[i].data, 0)).text);
    putchar('\n');
    if (!fits)
        print_results_bare(self, results);
}

void report_results(report *self, const stored_tensor *tensor, const array *results) {
    begin_once(self);
    if (self->json)
        print_results_json(self, tensor, results);
    else if (self->name_width > 0)
        print_row(self, tensor, results);
    else
        print_results_bare(self, results);
}

void report_problem(report *self, const stored_tensor *tensor, const char *problem) {
    begin_once(self);
    if (self->json) {
        begin_object(self, tensor);
        fputs(", ", stdout);
        print_json_members(json_pack("{s:o}", "error", text_to_json(problem)));
        putchar('}');
        return;
    }
    begin_row(self, tensor);
    fputs("  error: ", stdout);
    print_escaped(stdout, problem);
    putchar('\n');
}

void report_text(report *self, const stored_tensor *tensor, const char *text) {
    begin_once(self);
    begin_row(self, tensor);
    printf("  %s\n", text);
}

void report_end(report *self) {
    begin_once(self);
    if (self->json)
        fputs("\n]}\n", stdout);
}
