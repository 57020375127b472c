#include "run/apply.h"

#include "base/fail.h"
#include "files/raw.h"

void add_file_options(command_line *line, file_settings *settings, bool prints_arrays) {
    const flag options[] = {
        {"output", 'o', "FILE", read_text, &settings->output,
         "write .npy, .safetensors or (any other suffix) raw bytes"},
        {"dtype", 0, "TYPE", read_type, &settings->raw.type,
         "the type of raw or untyped input: bool, i8 to i64, u8 to u64, f16,\n"
         "bf16, f32, f64, or a storage format such as e4m3fn or e2m1"},
        {"shape", 0, "LIST", read_open_shape, &settings->raw.shape,
         "the shape of raw input; one length may be -1 (default: 1-D)"},
        {"device", 0, "DEVICE", read_device, &settings->device,
         "cpu, cuda:N, hip:N, emu32, emu64, or auto (the default), which\n"
         "picks what finishes first"},
        {"json", 0, nullptr, set_true, &settings->json, "print JSON"},
        {prints_arrays ? "full" : nullptr, 0, nullptr, set_true, &settings->full,
         "print every item of a large result"},
        {},
    };
    add_options(line, options);
}

static void read_first_bit(const char *name, const char *text, void *target) {
    *(int64_t *)target = parse_integer(name, text, 0, INT64_MAX);
}

void add_mask_options(command_line *line, file_settings *settings, lf_mask *form) {
    const flag options[] = {
        {"valid", 0, "FILE", read_text, &settings->others[VALID_FLAGS],
         "a mask of bools or bytes; items whose flag is 0 are nulls, and are\n"
         "left out"},
        {"bitmap", 0, nullptr, set_true, &form->bits,
         "masks hold a bit for each item, lowest bit first, as Arrow's do"},
        {"first-bit", 0, "NUMBER", read_first_bit, &form->first_bit,
         "the place of the first item's bit in a bitmap (default: 0)"},
        {},
    };
    add_options(line, options);
    settings->mask_form = form;
    settings->is_mask[VALID_FLAGS] = true;
}

void check_mask_options(const file_settings *settings) {
    bool has_mask = false;
    for (int i = 0; i < MOST_OTHERS; i++) {
        const char *mask = settings->is_mask[i] ? settings->others[i] : nullptr;
        if (mask && is_named_as_text(mask)) /* where the digit 0 would be a flag that is set */
            fail_usage("%s is named as text, but a mask is binary; save it as .npy", mask);
        has_mask |= mask != nullptr;
    }
    if (settings->mask_form->first_bit && !settings->mask_form->bits)
        fail_usage("--first-bit needs --bitmap");
    if (settings->mask_form->bits && !has_mask)
        fail_usage("--bitmap describes a mask, but none is given");
}

raw_format format_of_other(const file_settings *settings, int index) {
    if (!settings->is_mask[index])
        return settings->raw;
    return (raw_format){LF_U8, settings->mask_form->bits ? (shape_choice){} : settings->raw.shape};
}
