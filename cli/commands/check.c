/* lanefold check: does a device give the results that are defined? */
#include "commands/commands.h"

#include "arguments/rounding.h"
#include "arguments/values.h"
#include "base/common.h"
#include "base/fail.h"
#include "base/memory.h"
#include "check/numbers.h"
#include "check/ops.h"
#include "print/json.h"
#include "run/device.h"

#include <inttypes.h>
#include <string.h>

enum { OPS = 1, FORMATS = 2, MATH = 4 };
static const char *const part_names[] = {"ops", "formats", "math"};

typedef struct check_settings {
    int parts;
    device_choice device;
    sweep cases;
    number_settings numbers;
    bool huge, json;
} check_settings;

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

static void read_function(const char *name, const char *text, void *target) {
    check_value(name, lf_function_parse(text, target));
}

static void read_saturate(const char *name, const char *text, void *target) {
    bool on;
    read_switch(name, text, &on);
    *(int32_t *)target = on;
}

static int parse_parts(char **words) {
    int parts = 0;
    for (; *words; words++) {
        size_t i = 0;
        while (i < LENGTH(part_names) && strcasecmp(*words, part_names[i]) != 0)
            i++;
        if (i == LENGTH(part_names))
            fail_usage("\"%s\" is not something to check; there are ops, formats and math", *words);
        parts |= 1 << i;
    }
    return parts;
}

/* With no part named, those run that every option applies to. */
static int choose_parts(const check_settings *self, int named) {
    const number_settings *numbers = &self->numbers;
    const struct {
        bool given;
        const char *name;
        int parts;
    } options[] = {
        {self->cases.small_cases >= 0, "count", OPS},
        {self->huge, "huge", OPS},
        {self->cases.match != nullptr, "match", OPS},
        {self->cases.only.family != nullptr, "case", OPS},
        {numbers->full && named, "full", FORMATS | MATH},
        {numbers->native, "native", FORMATS | MATH},
        {numbers->validators != nullptr, "validator", FORMATS | MATH},
        {numbers->name != nullptr, "name", FORMATS | MATH},
        {numbers->from != 0, "from", FORMATS | MATH},
        {numbers->to != 0, "to", FORMATS},
        {numbers->rounding >= 0, "rounding", FORMATS},
        {numbers->saturate >= 0, "saturate", FORMATS},
        {numbers->function != 0, "function", MATH},
    };
    int parts = named ? named : OPS | FORMATS | MATH;
    for (size_t i = 0; i < LENGTH(options); i++) {
        int own = options[i].parts;
        if (options[i].given && !(parts & own))
            fail_usage("--%s is for %s, which the other arguments leave out", options[i].name,
                       own == (FORMATS | MATH) ? "formats and math" : part_names[own / 2]);
        if (options[i].given && !named)
            parts &= own;
    }
    return parts;
}

static void add_ops_options(command_line *line, check_settings *self) {
    const flag options[] = {
        {"count", 0, "NUMBER", read_count, &self->cases.small_cases,
         "ops: the small random cases; a large one comes with every 20\n(default: 9360)"},
        {"huge", 0, nullptr, set_true, &self->huge,
         "ops: add a case of 1e8 items for every 1,500; needs gigabytes"},
        {"match", 0, "TEXT", read_text, &self->cases.match,
         "ops: only cases whose description holds this"},
        {"case", 0, "NAME", read_case, &self->cases.only,
         "ops: only this case, such as reduce:small:12"},
        {},
    };
    add_options(line, options);
}

static void add_number_options(command_line *line, number_settings *self) {
    const flag options[] = {
        {"full", 0, nullptr, set_true, &self->full,
         "all 2^32 inputs of each cast from f32 and each binary\nfunction; takes minutes on a CPU"},
        {"native", 0, nullptr, set_true, &self->native,
         "judge the device's own instructions, and not Lanefold"},
        {"validator", 0, "RULE", read_validators, &self->validators,
         "exact, any-nan, ulp:N, abs:X or rel:X; or two, as in\n"
         "exact,ulp:1, for the lanes of pairs (default: exact, and\nany-nan with --native)"},
        {"from", 0, "TYPE", read_type, &self->from, "only inputs of this type"},
        {"to", 0, "TYPE", read_type, &self->to, "only casts to this type"},
        {"rounding", 0, "MODE", read_rounding, &self->rounding, "only casts with this rounding"},
        {"saturate", 0, "0|1", read_saturate, &self->saturate, "only casts that do so, or do not"},
        {"function", 0, "NAME", read_function, &self->function, "only this function"},
        {"name", 0, "NAME", read_text, &self->name,
         "only this call or instruction, such as lf_cast"},
        {},
    };
    add_options(line, options);
}

static void read_settings(int argc, char **argv, check_settings *self) {
    command_line line = {
        .name = "check",
        .synopsis = "[ops] [formats] [math] [OPTION]...",
        .about = "Checks a device. ops compares every bit of every operation with the reference.\n"
                 "formats judges each cast, and math each function of f16 and bf16, by MPFR. With\n"
                 "none named, all run that the options apply to. A failure gives exit status 1,\n"
                 "and the command that repeats it.",
        .examples =
            "  lanefold check --device hip:0\n"
            "  lanefold check ops --seed 2 --count 100000 --match \"scan sum\"\n"
            "  lanefold check formats --full --from f32 --to e4m3fn --rounding nearest_even\n"
            "  lanefold check math --native --validator ulp:1\n",
        .most_operands = LENGTH(part_names),
    };
    const flag options[] = {
        {"device", 0, "DEVICE", read_device, &self->device,
         "cpu, cuda:N, hip:N, emu32, emu64, or auto (the default), which\n"
         "is the GPU if there is one"},
        {"seed", 0, "NUMBER", read_seed, &self->cases.seed,
         "picks the cases, data and samples (default: 1)"},
        {"verbose", 0, nullptr, set_true, &self->cases.verbose,
         "give every cast and function a line, and describe each case\nof ops on standard error"},
        {"json", 0, nullptr, set_true, &self->json, "print JSON"},
        {},
    };
    add_options(&line, options);
    add_number_options(&line, &self->numbers);
    add_ops_options(&line, self);
    self->parts = choose_parts(self, parse_parts(parse_command_line(&line, argc, argv)));
    self->numbers.seed = self->cases.seed;
    if (self->cases.small_cases < 0)
        self->cases.small_cases = DEFAULT_CASES;
}

/* Runs the parts, and prints each as it ends, or else adds it to `parts`. */
static bool run_parts(check_settings *self, lf_device device, const lf_device_info *info,
                      number_check numbers[2], json_t *parts) {
    if (self->parts & OPS)
        check_ops(&self->cases, device, info, self->huge);
    if (!parts)
        printf("%s, %s, %s, seed %" PRIu64 "\n", info->name, info->model, info->target,
               self->cases.seed);
    if (self->parts & OPS && parts) {
        json_object_set_new(parts, "ops", allocated(ops_to_json(&self->cases)));
    } else if (self->parts & OPS) {
        putchar('\n');
        print_ops_table(&self->cases, info);
    }
    bool passed = self->cases.failure_count == 0;
    for (number_check *each = numbers; each < numbers + 2; each++) {
        if (each->count == 0)
            continue;
        fflush(stdout);
        check_numbers(each, device);
        passed &= each->failures == 0;
        if (parts) {
            json_object_set_new(parts, each->title, allocated(numbers_to_json(each)));
        } else {
            putchar('\n');
            print_numbers_table(each, self->cases.verbose);
        }
    }
    return passed;
}

int check_command(int argc, char **argv) {
    check_settings self = {.cases = {.seed = 1, .small_cases = -1},
                           .numbers = {.rounding = -1, .saturate = -1}};
    read_settings(argc, argv, &self);
    lf_device device = self.device.given ? self.device.device : first_gpu_or_cpu(0);
    lf_device_info info = {.size = sizeof info};
    check(lf_device_describe(device, &info));

    number_check numbers[2] = {};
    for (int i = 0; i < 2; i++)
        if (self.parts & FORMATS << i)
            numbers[i] = choose_numbers(&self.numbers, device, &info, i);
    if (self.parts != OPS && numbers[0].count + numbers[1].count == 0)
        fail(self.numbers.native ? "%s has no native instruction that the arguments choose"
                                 : "the options choose nothing to check on %s; --verbose lists all",
             info.name);

    json_t *parts = self.json ? allocated(json_object()) : nullptr;
    bool passed = run_parts(&self, device, &info, numbers, parts);
    if (parts) {
        json_t *report =
            allocated(json_pack("{s:s, s:s, s:o, s:s, s:I, s:b}", "version", lf_version(), "device",
                                info.name, "model", text_to_json(info.model), "target", info.target,
                                "seed", (json_int_t)self.cases.seed, "passed", (int)passed));
        json_object_update_new(report, parts);
        print_json_report(report);
    }
    free_numbers(&numbers[0]);
    free_numbers(&numbers[1]);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
