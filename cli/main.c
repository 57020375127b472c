/* The lanefold command: finds the subcommand and runs it. */
#include "base/common.h"
#include "base/fail.h"
#include "commands/commands.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    command_function *run, *profile;
    const char *summary;
} commands[] = {
    {"info", info_command, nullptr, "list the devices, or the tensors of a file"},
    {"reduce", reduce_command, profile_reduce_command,
     "sum, max, mean, argmax and more, over axes or segments"},
    {"scan", scan_command, profile_scan_command,
     "running sum, max and more, along an axis or by segments"},
    {"sort", sort_command, profile_sort_command, "sort or argsort, along an axis or by segments"},
    {"topk", topk_command, profile_topk_command, "the k largest or smallest items, or the k-th"},
    {"select", select_command, profile_select_command,
     "the items that a mask or a comparison picks"},
    {"unique", unique_command, profile_unique_command, "distinct items or runs, and their counts"},
    {"histogram", histogram_command, profile_histogram_command, "count the items in each bin"},
    {"cast", cast_command, profile_cast_command, "convert to another type, from f64 down to fp4"},
    {"math", math_command, profile_math_command, "correctly rounded functions of f16 and bf16"},
    {"quantize", quantize_command, profile_quantize_command,
     "turn floats into narrow values and scales, such as MXFP4"},
    {"dequantize", dequantize_command, profile_dequantize_command, "turn those back into floats"},
    {"check", check_command, nullptr, "verify every operation on a device"},
};

static bool is_either(const char *text, const char *first, const char *second) {
    return strcmp(text, first) == 0 || strcmp(text, second) == 0;
}

static void print_help(FILE *stream, bool profile) {
    fputs(
        profile
            ? "Usage: lanefold profile COMMAND -D LENGTHS [OPTION]...\n\n"
              "Verifies and times one operation on generated data.\n"
            : "Usage: lanefold COMMAND [ARGUMENT]...\n\n"
              "Reduces, scans, sorts, selects, counts, converts and quantises the items of .npy,\n"
              "safetensors and raw files, on a CPU or GPU.\n",
        stream);
    fputs("\nCommands:\n", stream);
    for (size_t i = 0; i < LENGTH(commands); i++)
        if (!profile || commands[i].profile)
            fprintf(stream, "  %-11s %s\n", commands[i].name, commands[i].summary);
    if (!profile)
        fputs("  profile     verify and time an operation on generated data\n", stream);
    fprintf(stream,
            "\nlanefold %sCOMMAND --help gives its options, and lanefold --version the version.\n"
            "The exit status is 0 for success, 1 for failure and 2 for wrong usage.\n",
            profile ? "profile " : "");
}

/* argv[0] is the word that names the command. */
static int dispatch(int argc, char **argv, bool profile) {
    if (argc == 0 || is_either(argv[0], "--help", "-h")) {
        print_help(argc ? stdout : stderr, profile);
        return argc ? EXIT_SUCCESS : EXIT_USAGE;
    }
    for (size_t i = 0; i < LENGTH(commands); i++) {
        command_function *run = profile ? commands[i].profile : commands[i].run;
        if (run && strcmp(argv[0], commands[i].name) == 0)
            return run(argc, argv);
    }
    fail_usage("\"%s\" is not a command; see lanefold %s--help", argv[0],
               profile ? "profile " : "");
}

static int run(int argc, char **argv) {
    if (argc > 0 && is_either(argv[0], "--version", "-V")) {
        printf("lanefold %s\n", lf_version());
        return EXIT_SUCCESS;
    }
    if (argc > 0 && strcmp(argv[0], "help") == 0) { /* "help X" is "X --help" */
        memmove(argv, argv + 1, (size_t)(argc - 1) * sizeof *argv);
        argv[argc - 1] = "--help";
    }
    bool profile = argc > 0 && strcmp(argv[0], "profile") == 0;
    return dispatch(argc - profile, argv + profile, profile);
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "C.UTF-8"); /* tensor names are UTF-8; numbers follow no locale */
    catch_signals();
    int status = run(argc - 1, argv + 1);
    finish_printing();
    return status;
}
