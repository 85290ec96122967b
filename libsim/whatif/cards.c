#include "whatif/cards.h"

#include "base/quantity.h"

#include <string.h>

/* A name goes before any that it holds, as gh200 before h200. */
static const CardModel models[] = {
    {"a100", {40, 80}, 8}, {"a30", {24}, 4},      {"h100", {80, 94}, 8}, {"gh200", {96, 144}, 8},
    {"h200", {141}, 8},    {"a800", {40, 80}, 8}, {"h800", {80}, 8},     {"gb200", {186}, 8},
    {"b200", {180}, 8},    {"gb300", {278}, 8},   {"b300", {269}, 8},    {"rtx pro 6000", {96}, 4},
    {"a10", {24}, 0},      {"a40", {48}, 0},      {"a5000", {24}, 0},    {"a6000", {48}, 0},
    {"l4", {24}, 0},       {"l40", {48}, 0},      {"t4", {16}, 0},       {"v100", {16, 32}, 0},
    {"p100", {12, 16}, 0}, {"k80", {12}, 0},
};

const CardModel *card_model_at(guint index)
{
    return index < G_N_ELEMENTS(models) ? &models[index] : NULL;
}

/* Whether the text holds the word, and not as part of a longer number. */
static gboolean mentions(const char *text, const char *word)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    for (const char *at = lower; (at = strstr(at, word)) != NULL; at++)
        if (!is_digit(at[strlen(word)]) && (at == lower || !is_digit(*word) || !is_digit(at[-1])))
            return TRUE;
    return FALSE;
}

static gboolean names_model(const char *text, const char *name)
{
    /* rtx_pro_6000, rtxpro6000, pro6000 and rtx6000pro are all in use. */
    if (strchr(name, ' ') != NULL)
        return strstr(text, "6000") != NULL &&
               g_regex_match_simple("pro[-_ ]?6000|6000[-_ ]?pro", text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    if (!mentions(text, name))
        return FALSE;
    /* A name as short as t4 also ends words such as ext4. */
    g_autofree char *alone = g_strconcat("(?<![a-z])(nvidia|nv|tesla|gpu)?", name, "(?!\\d)", NULL);
    return strlen(name) > 2 || g_regex_match_simple(alone, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

const CardModel *card_model_of(const GpusimCluster *cluster, const Node *node, const GpuGroup *group)
{
    const char *texts[] = {names_text(cluster->gpu_types, group->type), node->features};
    for (gsize text = 0; text < G_N_ELEMENTS(texts); text++)
        for (gsize i = 0; i < G_N_ELEMENTS(models); i++)
            if (names_model(texts[text], models[i].name))
                return &models[i];
    return NULL;
}

/* The size in a name such as a100-sxm4-80gb or 1g.10gb, or 0. */
static gint64 size_in_name_gb(const char *type)
{
    for (const char *at = type; *at != '\0';) {
        gint64 gb = 0;
        if (scan_digits(&at, &gb) == 0)
            at++;
        else if (g_ascii_strncasecmp(at, "gb", 2) == 0 && gb <= MAX_NODE_MEM_MB / 1024)
            return gb;
    }
    return 0;
}

gint64 card_memory_mb(const GpusimCluster *cluster, const Node *node, const GpuGroup *group,
                      gboolean *is_guess)
{
    const char *type = names_text(cluster->gpu_types, group->type);
    *is_guess = FALSE;
    type = is_mig_type(type) ? find_mig_profile(type) : type; /* not the card's size, in a100_80gb_1g.10gb */
    if (group->mem_mb > 0 || size_in_name_gb(type) > 0)
        return group->mem_mb > 0 ? group->mem_mb : size_in_name_gb(type) * 1024;
    const CardModel *model = card_model_of(cluster, node, group);
    if (model == NULL)
        return 0;
    for (const int *gb = model->sizes_gb; gb<model->sizes_gb + MOST_CARD_SIZES && * gb> 0; gb++) {
        g_autofree char *size = g_strdup_printf("%dg", *gb);
        if (mentions(type, size) || mentions(node->features, size))
            return (gint64)*gb * 1024;
    }
    *is_guess = model->sizes_gb[1] > 0;
    return (gint64)model->sizes_gb[0] * 1024;
}

const char *find_mig_profile(const char *type)
{
    for (const char *at = type; *at != '\0'; at++)
        if (is_digit(*at) && g_ascii_strncasecmp(at + 1, "g.", 2) == 0 && is_digit(at[3]))
            return at;
    return NULL;
}

void warn_of_guessed_memory(Warnings *warnings, const char *type, gint64 mem_mb)
{
    warn_as(warnings, GPUSIM_KIND_GUESS,
            "The GPUs%s%s are taken to have %" G_GINT64_FORMAT
            " GB each; if they have more, say so with a line "
            "'GPUs=%s Memory=...'.",
            *type != '\0' ? " of type " : "", type, mem_mb / 1024, *type != '\0' ? type : "ALL");
}
