#include "check/ops.h"

#include "base/fail.h"
#include "base/memory.h"
#include "print/json.h"

#include <inttypes.h>

static case_text repeat(const sweep *self, const backend *, const char *name) {
    case_text command;
    snprintf(command.text, sizeof command.text,
             "lanefold check ops --device %s --seed %" PRIu64 " --case %s", self->backends[0]->name,
             self->seed, name);
    return command;
}

void print_ops_table(const sweep *self, const lf_device_info *info) {
    printf("%-10s %-18s %5s %8s %7s\n", "family", "operation", "types", "cases", "failed");
    for (int owner = 0; families[owner]; owner++)
        for (int i = 0; i < operation_count(families[owner]); i++) {
            const tally *row = &self->tallies[owner][i];
            if (row->cases > 0)
                printf("%-10s %-18s %5d %8" PRId64 " %7" PRId64 "\n", families[owner]->name,
                       families[owner]->operations[i], __builtin_popcount(row->types), row->cases,
                       row->failures);
        }
    if (self->failure_count == 0)
        printf("\nPASSED: %s gave the reference's bits in %" PRId64 " of %" PRId64 " cases\n",
               info->name, self->cases, self->cases);
    else
        printf("\nFAILED: %s was wrong in %" PRId64 " of %" PRId64 " cases%s\n", info->name,
               self->failure_count, self->cases, self->stopped ? ", and the rest did not run" : "");
}

static json_t *tallies_to_json(const sweep *self) {
    json_t *rows = allocated(json_array());
    for (int owner = 0; families[owner]; owner++)
        for (int i = 0; i < operation_count(families[owner]); i++) {
            const tally *row = &self->tallies[owner][i];
            if (row->cases == 0)
                continue;
            json_t *types = allocated(json_array());
            for (int type = 0; type < TYPE_COUNT; type++)
                if (row->types >> type & 1)
                    json_array_append_new(types, json_string(lf_type_name(all_types[type])));
            json_array_append_new(rows, json_pack("{s:s, s:s, s:o, s:I, s:I}", "family",
                                                  families[owner]->name, "operation",
                                                  families[owner]->operations[i], "types", types,
                                                  "cases", (json_int_t)row->cases, "failed",
                                                  (json_int_t)row->failures));
        }
    return rows;
}

json_t *ops_to_json(const sweep *self) {
    json_t *failures = allocated(json_array());
    for (const failure *each = self->failures; each < self->failures + self->failure_count; each++)
        json_array_append_new(
            failures, json_pack("{s:s, s:s, s:o, s:s}", "case", case_name_text(each->name).text,
                                "call", each->call.text, "problem",
                                text_to_json(each->problem.text), "repeat", each->repeat.text));
    return json_pack("{s:I, s:b, s:o, s:o}", "cases", (json_int_t)self->cases, "stopped",
                     (int)self->stopped, "operations", tallies_to_json(self), "failures", failures);
}

void check_ops(sweep *cases, lf_device device, const lf_device_info *info, bool huge) {
    backend target = {.device = device, .options.size = sizeof target.options};
    snprintf(target.name, sizeof target.name, "%s", info->name);
    cases->backends[0] = &target;
    cases->repeat = repeat;
    size_class largest = huge || cases->only.family ? HUGE_SIZE : LARGE;
    for (size_class size = BASIC; size <= largest; size++)
        sweep_class(cases, size);
    cases->backends[0] = nullptr;
    if (cases->cases == 0)
        fail("no case's description holds \"%s\"; --verbose shows them", cases->match);
}
