#include "cli/options.h"

#include "compile/embedded.h"
#include "config/value.h"
#include "plan/plan.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char options_usage[] =
    "rollsweep: parallel parameter sweeps into one HDF5 file\n"
    "\n"
    "rollsweep run CONFIG         compute a config's cases; alone, or under mpirun or srun\n"
    "    -o FILE                  the results file (default: the config's base name with .h5)\n"
    "    --set NAME=VALUE         a parameter's value, list or range, as in a config; repeatable\n"
    "    --as PATH                name CONFIG so in messages, and find its tables from there\n"
    "    --resume                 compute only what FILE lacks, or start it\n"
    "    --overwrite              replace FILE\n"
    "    --reuse OLD              copy the cases that the results file OLD has; repeatable\n"
    "    --threads N              threads per rank\n"
    "    --time-limit SECONDS     stop after that long, ready to resume\n"
    "    --quiet                  print only warnings and errors\n"
    "rollsweep check CONFIG       show the plan and its cost; takes --set and --reuse\n"
    "    --isa NAME | all         also compile model files for other nodes: avx512, avx2, "
    "baseline\n"
    "rollsweep status FILE        show progress and energy errors; works during a run\n"
    "    --count                  print only the numbers of cases done and in all\n"
    "rollsweep replay FILE        recompute one case, with its trajectory\n"
    "    --case INDEX | --worst   the case, or the one with the largest energy error\n"
    "    --sweep NAME             needed if FILE has several\n"
    "    --frames N               the frames to store\n"
    "    --rows KEY=N             the rows of another table, such as contacts=5000; repeatable\n"
    "    -o FILE2                 the new file, required; also takes --set, --overwrite and "
    "--quiet\n"
    "rollsweep describe [MODEL]   list parameters and results, also of a model file; --markdown\n"
    "                             for a page\n"
    "rollsweep --help | --version\n"
    "\n"
    "Exit status: 0 every case has a status; 1 failure while running; 2 bad usage or input,\n"
    "nothing written; 3 stopped early, resumable.\n";

static const char *const command_names[] = {"run", "check", "status", "replay", "describe", NULL};

enum {
    RUN = 1 << COMMAND_RUN,
    CHECK = 1 << COMMAND_CHECK,
    STATUS = 1 << COMMAND_STATUS,
    REPLAY = 1 << COMMAND_REPLAY,
    DESCRIBE = 1 << COMMAND_DESCRIBE,
};

struct flag {
    const char *name;
    unsigned commands;
    enum {
        SWITCH,
        TEXT,
        NUMBER,
        SET,
        REUSED,
        ROWS
    } kind;
    size_t offset;
    struct range range;
    const char *takes; /* what a number stands for */
};

#define AT(field) .offset = offsetof(struct options, field)
static const struct flag flags[] = {
    {"-o", RUN | REPLAY, TEXT, AT(output)},
    {"--output", RUN | REPLAY, TEXT, AT(output)},
    {"--set", RUN | CHECK | REPLAY, SET, AT(sets)},
    {"--as", RUN, TEXT, AT(as)},
    {"--resume", RUN, SWITCH, AT(resume)},
    {"--reuse", RUN | CHECK, REUSED, AT(reused)},
    {"--overwrite", RUN | REPLAY, SWITCH, AT(overwrite)},
    {"--threads", RUN, NUMBER, AT(threads), .range = RANGE_WHOLE(1, 4096),
     .takes = "one number, for all ranks"},
    {"--time-limit", RUN, NUMBER, AT(time_limit), .range = RANGE_POSITIVE,
     .takes = "one number of seconds, such as 90.5 or 2*3600"},
    {"--quiet", RUN | REPLAY, SWITCH, AT(quiet)},
    {"--isa", CHECK, TEXT, AT(other_isa)},
    {"--count", STATUS, SWITCH, AT(count)},
    {"--sweep", REPLAY, TEXT, AT(sweep)},
    {"--case", REPLAY, NUMBER, AT(case_index), .range = RANGE_WHOLE(0, PLAN_MAX_MEMBERS - 1),
     .takes = "the index of one case; replay each case by itself"},
    {"--worst", REPLAY, SWITCH, AT(worst)},
    {"--frames", REPLAY, NUMBER, AT(frames), .range = RANGE_WHOLE(2, PLAN_MAX_CASES),
     .takes = "one whole number"},
    {"--rows", REPLAY, ROWS, AT(rows)},
    {"--markdown", DESCRIBE, SWITCH, AT(markdown)},
};

static const struct flag *find_flag(enum command command, const char *word, struct error *error) {
    const char *allowed[COUNT_OF(flags) + 1] = {NULL};
    struct phrase name = {""};
    text_append(&name, "%.*s", (int)strcspn(word, "="), word);
    unsigned owners = 0;
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        const bool named = strcmp(flag->name, name.text) == 0;
        owners |= named ? flag->commands : 0;
        if (!(flag->commands & 1U << command))
            continue;
        if (named)
            return flag;
        allowed[words_count(allowed)] = flag->name;
    }
    struct phrase hint = {""};
    for (int other = 0; command_names[other]; other++)
        if (owners & 1U << other)
            text_append(&hint, "%s'%s'", *hint.text ? ", " : "it belongs to ",
                        command_names[other]);
    if (!owners && access(word, F_OK) == 0)
        text_append(&hint, "for the file of that name write ./%s", word);
    error_set(error, "'%s' has no option %s; %s", command_names[command],
              text_excerpt(name.text).text,
              *hint.text ? hint.text : text_suggest(name.text, allowed).text);
    return NULL;
}

static bool parse_number(const struct flag *flag, const char *text, double *value,
                         struct error *error) {
    /* A config's advice on lists and decimals would mislead here. */
    if (!value_parse(&(struct param){.name = flag->name, .range = RANGE_ANY}, text, value, error))
        return FAIL(error, "%s: '%s' is not a %s number; it takes %s", flag->name,
                    text_excerpt(text).text, strpbrk(text + 1, ",:- ") ? "single" : "finite",
                    flag->takes);
    return value_parse(&(struct param){.name = flag->name, .range = flag->range}, text, value,
                       error);
}

/* Reads the option at **words, and leaves *words on its last word. */
static bool parse_flag(struct options *options, const struct flag *flag, char ***words,
                       struct error *error) {
    void *field = (char *)options + flag->offset;
    const char *equals = strchr(**words, '=');
    if (flag->kind == SWITCH) {
        *(bool *)field = true;
        return !equals || FAIL(error, "%s takes no value", flag->name);
    }
    const char *value = equals ? equals + 1 : *++*words;
    if (!value || !*value || strncmp(value, "--", 2) == 0)
        return FAIL(error, "%s needs a value", flag->name);
    if (flag->kind == NUMBER)
        return parse_number(flag, value, field, error);
    if (flag->kind == SET)
        options->sets[options->set_count++] = value;
    else if (flag->kind == REUSED)
        options->reused[options->reused_count++] = value;
    else if (flag->kind == ROWS)
        options->rows[options->rows_count++] = value;
    else
        *(const char **)field = value;
    return true;
}

static const char *argument_name(enum command command) {
    return command == COMMAND_DESCRIBE                          ? "MODEL"
           : command == COMMAND_RUN || command == COMMAND_CHECK ? "CONFIG"
                                                                : "results FILE";
}

/* `after` is the option just before the word, if there is one. */
static bool fail_surplus(enum command command, const struct flag *after, const char *word,
                         struct error *error) {
    struct phrase hint = {""};
    if (after && after->kind == NUMBER)
        text_append(&hint, "%s takes %s", after->name, after->takes);
    else if (after && after->kind == SET)
        text_append(&hint, "give each NAME=VALUE its own --set, and quote values with spaces");
    else if (after && after->kind == REUSED)
        text_append(&hint, "give each file its own --reuse, and quote paths with spaces");
    else if (strchr(word, '=') && command != COMMAND_STATUS && command != COMMAND_DESCRIBE)
        text_append(&hint, "put --set before it");
    else
        text_append(&hint, "'%s' takes one %s; quote values and paths with spaces",
                    command_names[command], argument_name(command));
    return FAIL(error, "unexpected argument '%s'; %s", text_excerpt(word).text, hint.text);
}

static bool fail_dash(enum command command, struct error *error) {
    return FAIL(error, "'-' does not stand for standard input; give the name of a %s%s",
                argument_name(command),
                command == COMMAND_RUN     ? ", or /dev/stdin with -o FILE"
                : command == COMMAND_CHECK ? ", or /dev/stdin"
                                           : "");
}

/* The words after the command. */
static bool parse_words(struct options *options, char **word, struct error *error) {
    const struct flag *flag = NULL;
    for (bool flags_over = false; *word; word++) {
        if (!flags_over && strcmp(*word, "--") == 0) {
            flags_over = true;
        } else if (!flags_over && strcmp(*word, "-") == 0) {
            return fail_dash(options->command, error);
        } else if (!flags_over && **word == '-') {
            const double earlier_case = options->case_index;
            flag = find_flag(options->command, *word, error);
            if (!flag || !parse_flag(options, flag, &word, error))
                return false;
            if (!isnan(earlier_case) && earlier_case != options->case_index)
                error_warn("only the last --case counts; replay each case by itself");
        } else if (options->argument) {
            return fail_surplus(options->command, flag, *word, error);
        } else {
            options->argument = *word;
            flag = NULL;
        }
    }
    return true;
}

static bool check_combination(const struct options *options, struct error *error) {
    const enum command command = options->command;
    if (!options->argument && command != COMMAND_DESCRIBE)
        return FAIL(error, "'%s' needs a %s; see rollsweep --help", command_names[command],
                    argument_name(command));
    if (options->resume && options->overwrite)
        return FAIL(error, "give either --resume or --overwrite, not both");
    if (command == COMMAND_REPLAY && options->worst == !isnan(options->case_index))
        return FAIL(error, "'replay' needs either --case INDEX or --worst");
    if (command == COMMAND_REPLAY && !options->output)
        return FAIL(error, "'replay' needs -o FILE2 for the new file");
    return true;
}

void options_quote(FILE *stream, const char *word) {
    const bool plain = *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789"
                                                   "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-+=./,:")];
    fputs(plain ? "" : "'", stream);
    for (const char *c = word; *c; c++)
        *c == '\'' ? fputs("'\\''", stream) : fputc(*c, stream);
    fputs(plain ? "" : "'", stream);
}

static char *join_words(char **words) {
    char *line;
    size_t size;
    FILE *stream = memory_must(open_memstream(&line, &size));
    for (char **word = words; *word; word++) {
        fputs(word == words ? "" : " ", stream);
        options_quote(stream, *word);
    }
    fclose(stream);
    return line;
}

static bool read_isa(struct options *options, struct error *error) {
    const char *name = getenv("ROLLSWEEP_ISA");
    options->isa = name ? isa_find(name) : ISA_COUNT;
    return !name || !*name || options->isa != ISA_COUNT ||
           FAIL(error, "ROLLSWEEP_ISA: unknown instruction set '%s'; %s", text_excerpt(name).text,
                text_suggest(name, isa_names).text);
}

static bool read_other_isas(struct options *options, struct error *error) {
    const char *name = options->other_isa, *allowed[ISA_COUNT + 2] = {"all"};
    for (enum isa isa = 0; name && isa < ISA_COUNT && embedded_flags[isa]; isa++) {
        allowed[isa + 1] = isa_names[isa];
        if (isa == isa_find(name) || strcmp(name, "all") == 0)
            options->other_isas |= 1U << isa;
    }
    return !name || options->other_isas ||
           FAIL(error, "--isa: unknown instruction set '%s'; %s", text_excerpt(name).text,
                text_suggest(name, allowed).text);
}

bool options_parse(struct options *options, int argc, char **argv, struct error *error) {
    *options = (struct options){
        .sets = memory_zeroed((size_t)argc, sizeof *options->sets),
        .reused = memory_zeroed((size_t)argc, sizeof *options->reused),
        .rows = memory_zeroed((size_t)argc, sizeof *options->rows),
        .threads = NAN,
        .time_limit = NAN,
        .case_index = NAN,
        .frames = NAN,
        .command_line = join_words(argv),
    };
    if (argc < 2)
        return FAIL(error, "give a command: %s; see rollsweep --help",
                    text_list(command_names).text);
    const char *const *words = (const char *const *)argv + 1;
    const bool help = text_find("--help", words) >= 0 || text_find("-h", words) >= 0 ||
                      strcmp(argv[1], "help") == 0;
    if (help || strcmp(argv[1], "--version") == 0) {
        options->command = help ? COMMAND_HELP : COMMAND_VERSION;
        return true;
    }
    const int command = text_find(argv[1], command_names);
    if (command < 0 && *argv[1] == '-' && argc > 2)
        return FAIL(error, "the command comes before its options: %s; see rollsweep --help",
                    text_list(command_names).text);
    if (command < 0)
        return FAIL(error, "unknown command '%s'; %s", text_excerpt(argv[1]).text,
                    text_suggest(argv[1], command_names).text);
    options->command = (enum command)command;

    return parse_words(options, argv + 2, error) && check_combination(options, error) &&
           read_isa(options, error) && read_other_isas(options, error);
}

void options_free(struct options *options) {
    free(options->sets);
    free(options->reused);
    free(options->rows);
    free(options->command_line);
}

bool options_require_isa(const struct options *options, enum isa best, struct error *error) {
    return options->isa == ISA_COUNT || options->isa <= best ||
           FAIL(error, "ROLLSWEEP_ISA asks for %s, but the widest that every CPU here has is %s",
                isa_names[options->isa], isa_names[best]);
}
