#include "arguments/options.h"

#include "base/common.h"
#include "base/fail.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 28, FIRST_LONG_CODE = 256 };

void add_options(command_line *line, const flag *options) {
    for (; options->name; options++) {
        if (line->option_count == MOST_OPTIONS)
            fail("%s has more than %d options", line->name, MOST_OPTIONS);
        line->options[line->option_count++] = *options;
    }
}

static void print_option(const flag *entry) {
    int used = entry->letter ? printf("  -%c, ", entry->letter) : printf("      ");
    used += printf("--%s %s", entry->name, entry->value ? entry->value : "");
    for (const char *text = entry->help; *text; used = 0) {
        int length = (int)strcspn(text, "\n");
        printf("%*s%.*s\n", MAX(HELP_COLUMN - used, 1), "", length, text);
        text += length + (text[length] == '\n');
    }
}

static void print_help(const char *, const char *, void *target) {
    const command_line *line = target;
    printf("Usage: lanefold %s %s\n\n%s\n\nOptions:\n", line->name, line->synopsis, line->about);
    for (size_t i = 0; i < line->option_count; i++)
        print_option(&line->options[i]);
    if (line->examples)
        printf("\nExamples:\n%s", line->examples);
    finish_printing();
    exit(EXIT_SUCCESS);
}

/* What getopt_long needs. A long option's code is FIRST_LONG_CODE plus its index. */
typedef struct getopt_tables {
    char letters[2 * MOST_OPTIONS + 2];
    struct option names[MOST_OPTIONS + 1];
} getopt_tables;

static getopt_tables make_tables(const command_line *line) {
    getopt_tables tables = {":"};
    char *next = tables.letters + 1;
    for (size_t i = 0; i < line->option_count; i++) {
        const flag *entry = &line->options[i];
        tables.names[i] = (struct option){.name = entry->name,
                                          .has_arg = entry->value ? required_argument : no_argument,
                                          .val = FIRST_LONG_CODE + (int)i};
        if (entry->letter)
            *next++ = entry->letter;
        if (entry->letter && entry->value)
            *next++ = ':';
    }
    return tables;
}

static size_t index_of(const command_line *line, int code) {
    if (code >= FIRST_LONG_CODE)
        return (size_t)(code - FIRST_LONG_CODE);
    size_t index = 0;
    while (line->options[index].letter != code)
        index++;
    return index;
}

[[noreturn]] static void refuse(const command_line *line, int code, const char *argument) {
    if (code == ':')
        fail_usage("%s needs a value", argument);
    if (optopt >= FIRST_LONG_CODE)
        fail_usage("--%s takes no value", line->options[index_of(line, optopt)].name);
    if (isdigit((unsigned char)optopt) || optopt == '.')
        fail_usage("a negative number reads as an option; put it last, after --");
    char letter[] = {'-', (char)optopt, '\0'};
    fail_usage("%s is not an option of %s; see lanefold %s --help", optopt ? letter : argument,
               line->name, line->name);
}

char **parse_command_line(command_line *line, int argc, char **argv) {
    add_options(line, (flag[]){{"help", 'h', nullptr, print_help, line, "show this text"}, {}});
    getopt_tables tables = make_tables(line);
    bool seen[MOST_OPTIONS] = {};
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.names, nullptr)) != -1;) {
        if (code == '?' || code == ':')
            refuse(line, code, argv[optind - 1]);
        size_t index = index_of(line, code);
        const flag *entry = &line->options[index];
        char name[32] = {'-', entry->letter};
        if (code >= FIRST_LONG_CODE)
            snprintf(name, sizeof name, "--%s", entry->name);
        if (seen[index] && entry->value && !entry->repeats)
            fail_usage("%s is given twice", name);
        seen[index] = true;
        entry->read(name, optarg, entry->target);
    }
    if (argc - optind < line->least_operands)
        fail_usage("an argument is missing: lanefold %s %s", line->name, line->synopsis);
    if (argc - optind > line->most_operands)
        fail_usage("\"%s\" is one argument too many (a list is one argument, as in 0,2): lanefold "
                   "%s %s",
                   argv[optind + line->most_operands], line->name, line->synopsis);
    return argv + optind;
}
