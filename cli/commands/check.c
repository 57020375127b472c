/* lanefold check: does a device give the results that the reference defines? */
#include "commands/commands.h"

#include "arguments/values.h"
#include "base/fail.h"
#include "base/memory.h"
#include "cases/sweep.h"
#include "print/json.h"
#include "run/device.h"

#include <inttypes.h>
#include <string.h>

static void read_seed(const char *name, const char *text, void *target) {
    *(uint64_t *)target = (uint64_t)parse_integer(name, text, 0, UINT32_MAX);
}

static void read_count(const char *name, const char *text, void *target) {
    *(int64_t *)target = parse_integer(name, text, 0, INT32_MAX);
}

static void read_case(const char *name, const char *text, void *target) {
    if (!parse_case_name(text, target))
        fail_usage("%s: \"%s\" is not a case; one is named like reduce:small:12", name, text);
}

static case_text repeat(const sweep *self, const backend *, const char *name) {
    case_text command;
    snprintf(command.text, sizeof command.text,
             "lanefold check ops --device %s --seed %" PRIu64 " --case %s", self->backends[0]->name,
             self->seed, name);
    return command;
}

static void print_table(const sweep *self, const lf_device_info *info) {
    printf("%s, %s, %s, seed %" PRIu64 "\n\n", info->name, info->model, info->target, self->seed);
    printf("%-8s %-18s %5s %8s %7s\n", "family", "operation", "types", "cases", "failed");
    for (int owner = 0; families[owner]; owner++)
        for (int i = 0; i < operation_count(families[owner]); i++) {
            const tally *row = &self->tallies[owner][i];
            if (row->cases > 0)
                printf("%-8s %-18s %5d %8" PRId64 " %7" PRId64 "\n", families[owner]->name,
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

static void print_json(const sweep *self, const lf_device_info *info) {
    json_t *failures = allocated(json_array());
    for (const failure *each = self->failures; each < self->failures + self->failure_count; each++)
        json_array_append_new(
            failures, json_pack("{s:s, s:s, s:o, s:s}", "case", case_name_text(each->name).text,
                                "call", each->call.text, "problem",
                                text_to_json(each->problem.text), "repeat", each->repeat.text));
    json_t *ops =
        json_pack("{s:I, s:b, s:o, s:o}", "cases", (json_int_t)self->cases, "stopped",
                  (int)self->stopped, "operations", tallies_to_json(self), "failures", failures);
    print_json_report(json_pack("{s:s, s:s, s:o, s:s, s:I, s:b, s:o}", "version", lf_version(),
                                "device", info->name, "model", text_to_json(info->model), "target",
                                info->target, "seed", (json_int_t)self->seed, "passed",
                                self->failure_count == 0, "ops", ops));
}

typedef struct check_settings {
    device_choice device;
    bool huge, json;
} check_settings;

static check_settings read_settings(int argc, char **argv, sweep *cases) {
    check_settings self = {};
    command_line line = {
        .name = "check",
        .synopsis = "[ops] [OPTION]...",
        .about = "Runs every operation on a device, and compares every bit with the reference.\n"
                 "Basic cases reach each operator, type and kernel, and random ones follow. A\n"
                 "failure gives exit status 1, and the command that repeats it.",
        .examples = "  lanefold check ops --device hip:0\n"
                    "  lanefold check ops --seed 2 --count 100000 --match \"scan sum\"\n",
        .most_operands = 1,
    };
    const flag options[] = {
        {"device", 0, "DEVICE", read_device, &self.device,
         "cpu, cuda:N, hip:N, emu32, emu64, or auto (the default), which\n"
         "is the GPU if there is one"},
        {"seed", 0, "NUMBER", read_seed, &cases->seed, "picks the cases and data (default: 1)"},
        {"count", 0, "NUMBER", read_count, &cases->small_cases,
         "the small random cases; a large one comes with every 20\n(default: 4524)"},
        {"huge", 0, nullptr, set_true, &self.huge,
         "add a case of 1e8 items for every 1,500; needs gigabytes"},
        {"match", 0, "TEXT", read_text, &cases->match, "only cases whose description holds this"},
        {"case", 0, "NAME", read_case, &cases->only, "only this case, such as reduce:small:12"},
        {"verbose", 0, nullptr, set_true, &cases->verbose, "describe each case on standard error"},
        {"json", 0, nullptr, set_true, &self.json, "print JSON"},
        {},
    };
    add_options(&line, options);
    const char *subject = *parse_command_line(&line, argc, argv);
    if (subject && strcasecmp(subject, "ops") != 0)
        fail_usage("\"%s\" is not something to check; there is only ops", subject);
    return self;
}

int check_command(int argc, char **argv) {
    sweep cases = {.seed = 1, .small_cases = DEFAULT_CASES, .repeat = repeat};
    check_settings settings = read_settings(argc, argv, &cases);
    backend target = {.device =
                          settings.device.given ? settings.device.device : first_gpu_or_cpu(0),
                      .options.size = sizeof target.options};
    lf_device_info info = {.size = sizeof info};
    check(lf_device_describe(target.device, &info));
    snprintf(target.name, sizeof target.name, "%s", info.name);
    cases.backends[0] = &target;

    size_class largest = settings.huge || cases.only.family ? HUGE_SIZE : LARGE;
    for (size_class size = BASIC; size <= largest; size++)
        sweep_class(&cases, size);
    if (cases.cases == 0)
        fail("no case's description holds \"%s\"; --verbose shows them", cases.match);
    (settings.json ? print_json : print_table)(&cases, &info);
    return cases.failure_count > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
