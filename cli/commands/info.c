#include "commands/commands.h"

#include "base/memory.h"
#include "print/json.h"
#include "print/report.h"

#include <string.h>

static const char AMD_NOTICE[] =
    "The AMD code has been compiled and emulated, but not run on AMD hardware.";

/* What this machine has, and why the rest is missing. */
typedef struct survey {
    json_t *devices, *unavailable;
} survey;

static void note_unavailable(const survey *self, const char *name) {
    json_array_append_new(self->unavailable, json_pack("{s:s, s:o}", "name", name, "reason",
                                                       text_to_json(lf_last_error())));
}

static void add_device(const survey *self, const char *name) {
    lf_device device;
    lf_device_info info = {.size = sizeof info};
    if (lf_device_parse(name, &device) != LF_OK || lf_device_describe(device, &info) != LF_OK)
        return note_unavailable(self, name);
    json_array_append_new(self->devices,
                          json_pack("{s:s, s:o, s:s, s:i, s:i, s:I}", "name", info.name, "model",
                                    text_to_json(info.model), "target", info.target, "units",
                                    info.units, "wave_size", info.wave_size, "memory_bytes",
                                    (json_int_t)info.memory_bytes));
}

static void add_gpus(const survey *self, lf_device_kind kind, const char *prefix) {
    int32_t count;
    if (lf_device_count(kind, &count) != LF_OK)
        note_unavailable(self, prefix);
    for (int32_t index = 0; index < count; index++) {
        char name[32];
        snprintf(name, sizeof name, "%s:%d", prefix, index);
        add_device(self, name);
    }
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static void print_survey(const survey *self) {
    const char *targets = lf_embedded_targets();
    printf("Lanefold %s\nGPU code: %s\n%s\n\n", lf_version(), *targets ? targets : "none",
           AMD_NOTICE);
    printf("%-8s %-15s %5s %11s  %s\n", "device", "target", "units", "memory", "model");
    size_t index;
    json_t *entry;
    json_array_foreach(self->devices, index, entry) {
        printf("%-8s %-15s %5.0f %7.1f GiB  %s\n", text_at(entry, "name"), text_at(entry, "target"),
               number_at(entry, "units"), number_at(entry, "memory_bytes") / (1 << 30),
               text_at(entry, "model"));
    }
    json_array_foreach(self->unavailable, index, entry) {
        printf("%s%-8s %s\n", index ? "" : "\nNot available:\n", text_at(entry, "name"),
               text_at(entry, "reason"));
    }
}

static json_t *embedded_targets(void) {
    json_t *list = allocated(json_array());
    for (const char *name = lf_embedded_targets(); *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        json_array_append_new(list, json_stringn(name, length));
        name += length;
    }
    return list;
}

static void list_devices(bool json) {
    survey self = {allocated(json_array()), allocated(json_array())};
    add_device(&self, "cpu");
    add_gpus(&self, LF_DEVICE_CUDA, "cuda");
    add_gpus(&self, LF_DEVICE_HIP, "hip");
    add_device(&self, "emu32");
    add_device(&self, "emu64");
    if (json)
        print_json_report(json_pack("{s:s, s:o, s:s, s:O, s:O}", "version", lf_version(), "targets",
                                    embedded_targets(), "notice", AMD_NOTICE, "devices",
                                    self.devices, "unavailable", self.unavailable));
    else
        print_survey(&self);
    json_decref(self.devices);
    json_decref(self.unavailable);
}

static void list_tensors(const char *argument, bool json) {
    input_file file = input_open(argument, nullptr);
    report list = {&file, .json = json};
    for (const stored_tensor *tensor = file.tensors; tensor < file.tensors + file.count; tensor++)
        if (*tensor->problem)
            report_problem(&list, tensor, tensor->problem);
        else
            report_results(&list, tensor, nullptr);
    report_end(&list);
    input_close(&file);
}

int info_command(int argc, char **argv) {
    bool json = false;
    command_line line = {
        .name = "info",
        .synopsis = "[FILE] [--json]",
        .about = "Lists the devices that this build can use, and why it cannot use the others.\n"
                 "With a .npy or safetensors FILE, lists its tensors instead.",
        .most_operands = 1,
    };
    add_options(&line, (flag[]){{"json", 0, nullptr, set_true, &json, "print JSON"}, {}});
    const char *path = *parse_command_line(&line, argc, argv);
    if (path)
        list_tensors(path, json);
    else
        list_devices(json);
    return EXIT_SUCCESS;
}
