#include "whatif/line.h"

#include "base/quantity.h"
#include "base/words.h"
#include "whatif/change.h"
#include "whatif/new-nodes.h"
#include "whatif/selection.h"
#include "whatif/what-if.h"

#define SLOWEST 0.01
#define FASTEST 100

enum {
    MOST_JOBS_PER_GPU = 100,
    MOST_ADDED_NODES = 100000,
};

static gboolean read_count(const char *text, gint64 min, gint64 max, gint64 *count)
{
    return parse_count(text, count) && *count >= min && *count <= max;
}

/* "Jobs=1" could be a job's id or a count, so it is refused. */
static gboolean read_share(WhatIf *to, const char *text)
{
    to->share = 1;
    return same_word(text, "ALL") || (strpbrk(text, "%.") != NULL && parse_factor(text, 0, 1, &to->share));
}

static gboolean read_seed(WhatIf *to, const char *text)
{
    return read_count(text, 0, G_MAXUINT32, &to->seed);
}

static gboolean read_speeds(WhatIf *to, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", SPEEDS_COUNT);
    guint count = g_strv_length(parts);
    gboolean ok = count == 1 || (count == SPEEDS_COUNT && (to->kind & WHAT_IF_SELECTS));
    for (guint i = 0; ok && i < SPEEDS_COUNT; i++)
        ok = parse_factor(parts[i % count], SLOWEST, FASTEST, &to->speeds[i]) &&
             (i == 0 || to->speeds[i] >= to->speeds[i - 1]);
    return ok;
}

static gboolean read_limits(WhatIf *to, const char *text)
{
    to->fixes_limits = same_word(text, "fixed");
    return is_one_of(text, "stretch|fixed");
}

static gboolean read_layout(WhatIf *to, const char *text)
{
    to->layout = g_strdup(text);
    return TRUE;
}

static gboolean read_like(WhatIf *to, const char *text)
{
    to->like = g_strdup(text);
    return TRUE;
}

static gboolean read_cards(WhatIf *to, const char *text)
{
    return read_count(text, 1, MAX_NODE_GPUS, &to->cards);
}

static gboolean read_per_gpu(WhatIf *to, const char *text)
{
    return read_count(text, 2, MOST_JOBS_PER_GPU, &to->per_gpu);
}

static gboolean read_memory(WhatIf *to, const char *text)
{
    return parse_size(text, &to->mem_mb) && to->mem_mb >= 1024 && to->mem_mb <= MAX_NODE_MEM_MB;
}

static gboolean read_node_count(WhatIf *to, const char *text)
{
    return read_count(text, 0, MOST_ADDED_NODES, &to->nodes);
}

static gboolean read_load(WhatIf *to, const char *text)
{
    return parse_factor(text, 0.1, 10, &to->load);
}

static gboolean read_sharing_speed(WhatIf *to, const char *text)
{
    int speeds = word_index(SPEEDS_NAMES, '|', text);
    to->sharing = (SharingRules){.is_stated = TRUE, .speeds = speeds >= 0 ? (Speeds)speeds : SPEEDS_TYPICAL};
    return speeds >= 0 || parse_factor(text, SLOWEST, 1, &to->sharing.speed);
}

/* The keys that are neither a test nor a change of jobs. */
static const struct {
    const char *name, *aliases;
    WhatIfKind lines, needed_on;
    gboolean (*read)(WhatIf *to, const char *text);
    const char *expected;
} keys[] = {
    {"Jobs", "", WHAT_IF_SELECTS, 0, read_share, "ALL or a share such as 30%"},
    {"Seed", "", WHAT_IF_SELECTS, 0, read_seed, "a whole number"},
    {"Speed", "SetSpeed", WHAT_IF_SELECTS, 0, read_speeds,
     "a speed such as 80% or 1.5, or a cautious, a typical and a hopeful one, as in 50%,70%,90%"},
    {"Speed", "", WHAT_IF_GPUS | WHAT_IF_ADD_NODES, 0, read_speeds, "a speed such as 80% or 1.5"},
    {"Limits", "", WHAT_IF_SELECTS, 0, read_limits, "stretch or fixed"},
    {"Layout", "", WHAT_IF_MIG, WHAT_IF_MIG, read_layout,
     "each card's instances, as in Layout=3g.40gb,1g.10gb:3"},
    {"Cards", "", WHAT_IF_MIG, 0, read_cards, "how many GPUs of each node, from 1"},
    {"PerGPU", "JobsPerGPU", WHAT_IF_SHARD | WHAT_IF_MPS, WHAT_IF_SHARD | WHAT_IF_MPS, read_per_gpu,
     "the most jobs on one GPU, from 2 to 100, as in PerGPU=4"},
    {"Memory", "GPUMemory", WHAT_IF_DIVIDES | WHAT_IF_GPUS | WHAT_IF_ADD_NODES, 0, read_memory,
     "the memory of one card, such as 80G"},
    {"AddNodes", "", WHAT_IF_ADD_NODES, 0, read_node_count, "a number of nodes up to 100000"},
    {"Like", "", WHAT_IF_ADD_NODES, 0, read_like, "the node to copy, as in Like=gpu01"},
    {"Load", "", WHAT_IF_LOAD, 0, read_load, "a share of today's load from 10% to 1000%"},
    {"SharingSpeed", "", WHAT_IF_SHARING_SPEED, 0, read_sharing_speed,
     "cautious, typical, hopeful or a speed from 1% to 100%"},
    {"OtherTypeSpeed", "", WHAT_IF_OTHER_TYPE_SPEED, 0, read_speeds, "a speed such as 50% or 2"},
};

static int find_key(WhatIfKind kind, const Term *term)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(keys); i++)
        if ((keys[i].lines & kind) &&
            (term_has_key(term, keys[i].name) || term_has_key(term, keys[i].aliases)))
            return i;
    return -1;
}

static gboolean unknown_key(const WhatIf *what_if, const Term *term, GError **error)
{
    Suggestion suggestion = {.typed = term->key};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].lines & what_if->kind)
            suggestion_consider(&suggestion, keys[i].name);
    for (guint i = 0; (what_if->kind & WHAT_IF_SELECTS) && test_name(i) != NULL; i++)
        suggestion_consider(&suggestion, test_name(i));
    for (guint i = 0; (what_if->kind & WHAT_IF_SELECTS) && change_name(i) != NULL; i++)
        suggestion_consider(&suggestion, change_name(i));
    for (guint i = 0; what_if->kind == WHAT_IF_ADD_NODES && node_key_name(i) != NULL; i++)
        suggestion_consider(&suggestion, node_key_name(i));
    g_autofree char *hint =
        suggestion_or(&suggestion, "; a ; ends a line, and docs/what-if.md lists the keys of this one");
    return fail(error, "unknown key %.60s%s", term->key, hint);
}

/* `given` has a bit for each of `keys` that the line has had. */
static gboolean read_term(WhatIf *what_if, const Term *term, const GpusimCluster *cluster, guint *given,
                          GError **error)
{
    int key = find_key(what_if->kind, term);
    gboolean selects = (what_if->kind & WHAT_IF_SELECTS) != 0;
    if (key < 0 && selects && is_test(term))
        return tests_add(what_if->tests, term, error);
    if (what_if->kind == WHAT_IF_ADD_NODES && is_node_key(term))
        return node_spec_read(&what_if->node, term, error);
    if (key < 0 && !(selects && is_change(term)))
        return unknown_key(what_if, term, error);
    if (term->relation != IS)
        return fail(error, "%.60s: %.60s is not a test, so it takes = alone", term->text, term->key);
    if (key < 0)
        return changes_add(what_if->changes, term, cluster, error);
    if (*given & 1U << key)
        return fail(error, "%s is given twice; a ; ends a line", keys[key].name);
    *given |= 1U << key;
    return keys[key].read(what_if, term->value) || term_refuse(term, keys[key].expected, error);
}

static gboolean is_complete(const WhatIf *what_if, guint given, GError **error)
{
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
        if ((keys[i].needed_on & what_if->kind) && !(given & 1U << i))
            return fail(error, "%s is missing: %s", keys[i].name, keys[i].expected);
    if (what_if->kind == WHAT_IF_JOBS && what_if->changes->len == 0 && what_if->speeds[0] == 0 &&
        !what_if->fixes_limits)
        return fail(error,
                    "the line selects jobs and changes nothing; add a change such as SetPartition=debug");
    if (what_if->kind == WHAT_IF_ADD_NODES && what_if->like == NULL && what_if->node.given == 0)
        return fail(error, "Like is missing: the node to copy, as in Like=gpu01; or give the hardware, as in "
                           "CPUs=64 RealMemory=500G Gres=gpu:h100:4");
    if (what_if->kind == WHAT_IF_GPUS && what_if->mem_mb == 0 && what_if->speeds[0] == 0)
        return fail(error, "the line changes nothing; add Speed= or Memory=, or see AddNodes= for more GPUs");
    return TRUE;
}

static int opener_of(const char *line)
{
    gsize length = strcspn(line, "= \t");
    g_autofree char *key = g_strndup(line, length);
    Term term = {.key = key};
    g_auto(GStrv) openers = g_strsplit(WHAT_IF_OPENERS, "|", -1);
    for (int i = 0; openers[i] != NULL && line[length + strspn(line + length, " \t")] == '='; i++)
        if (term_has_key(&term, openers[i]))
            return i;
    return -1;
}

gboolean is_what_if(const char *line)
{
    return opener_of(line) >= 0;
}

WhatIf *what_if_new(WhatIfKind kind, const char *text, const char *place)
{
    WhatIf *what_if = g_new(WhatIf, 1);
    *what_if = (WhatIf){
        .text = g_strdup(text),
        .place = g_strdup(place),
        .kind = kind,
        .share = 1,
        .tests = tests_new(),
        .changes = changes_new(),
        .pieces = g_array_new(FALSE, FALSE, sizeof(Piece)),
    };
    return what_if;
}

WhatIf *what_if_parse(const char *line, const char *place, const GpusimCluster *cluster, GError **error)
{
    int opener = opener_of(line);
    if (opener < 0) {
        g_autofree char *openers = g_strdelimit(g_strdup(WHAT_IF_OPENERS), "|", ' ');
        set_input_error(error,
                        "cannot read \"%.60s\" (expected a line that begins with one of %s; a rule for jobs "
                        "begins with Jobs=ALL)",
                        line, openers);
        return NULL;
    }
    g_autoptr(GArray) terms = split_terms(line, error);
    if (terms == NULL)
        return NULL;
    gboolean is_checkpoint = term_has_key(&g_array_index(terms, Term, 0), "Checkpoint");
    g_autoptr(WhatIf) what_if = what_if_new(is_checkpoint ? WHAT_IF_JOBS : 1 << opener, line, place);
    what_if->subject = g_strdup(g_array_index(terms, Term, 0).value);
    guint given = 0;
    gboolean names_hardware = !is_checkpoint && find_key(what_if->kind, &g_array_index(terms, Term, 0)) < 0;
    for (guint i = names_hardware ? 1 : 0; i < terms->len; i++)
        if (!read_term(what_if, &g_array_index(terms, Term, i), cluster, &given, error))
            return NULL;
    return is_complete(what_if, given, error) ? g_steal_pointer(&what_if) : NULL;
}

void what_if_free(WhatIf *what_if)
{
    g_free(what_if->text);
    g_free(what_if->place);
    g_free(what_if->subject);
    g_free(what_if->layout);
    g_free(what_if->like);
    node_spec_clear(&what_if->node);
    g_free(what_if->only_on);
    g_array_unref(what_if->tests);
    g_array_unref(what_if->changes);
    g_array_unref(what_if->pieces);
    g_free(what_if);
}

const Piece *what_if_find_piece(const WhatIf *what_if, Name type)
{
    for (guint i = 0; i < what_if->pieces->len; i++)
        if (g_array_index(what_if->pieces, Piece, i).type == type)
            return &g_array_index(what_if->pieces, Piece, i);
    return NULL;
}

void what_if_add_piece(WhatIf *what_if, Piece piece)
{
    Piece *known = (Piece *)what_if_find_piece(what_if, piece.type);
    if (known == NULL)
        g_array_append_val(what_if->pieces, piece);
    else if (known->card == NULL)
        known->card = piece.card;
}
