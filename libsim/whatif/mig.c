#include "whatif/mig.h"

#include "base/quantity.h"

#include <math.h>

/* The 10th percentile, median and 90th percentile of 21 to 32 training jobs on the instances of an A100 40GB,
 * from the measurements of MISO (Li et al., SoCC 2022). */
static const double on_1g[SPEEDS_COUNT] = {0.11, 0.31, 0.69};
static const double on_2g[SPEEDS_COUNT] = {0.30, 0.52, 0.85};
static const double on_3g[SPEEDS_COUNT] = {0.50, 0.67, 0.95};
static const double on_4g[SPEEDS_COUNT] = {0.58, 0.75, 0.96};
static const double on_all[SPEEDS_COUNT] = {1, 1, 1};

/* An instance takes adjacent slices of memory from one of its starts (NVIDIA's MIG user guide). */
typedef struct {
    int card_slices;
    int compute, slices;
    const char *starts;
    const double *speeds; /* on a card of four slices, those measured for the same share of memory */
} Profile;

static const Profile profiles[] = {
    {8, 1, 1, "0123456", on_1g}, {8, 1, 2, "0246", on_1g}, {8, 2, 2, "024", on_2g},
    {8, 3, 4, "04", on_3g},      {8, 4, 4, "0", on_4g},    {8, 7, 8, "0", on_all},
    {4, 1, 1, "0123", on_2g},    {4, 2, 2, "02", on_3g},   {4, 4, 4, "0", on_all},
};

#define FOREACH_PROFILE(profile, card)                                                                    \
    for (const Profile *(profile) = profiles; (profile) < profiles + G_N_ELEMENTS(profiles); (profile)++) \
        if ((profile)->card_slices == (card)->model->mig_slices)

enum {
    MOST_SLICES = 8,
    MOST_ITEMS = 64,
};

typedef struct {
    const CardModel *model;
    int gb;
} Card;

static int number_at(const GMatchInfo *match, int group, int fallback)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits != NULL && *digits != '\0' ? (int)g_ascii_strtoll(digits, NULL, 10) : fallback;
}

GArray *mig_parse_layout(const char *text, GError **error)
{
    g_autoptr(GArray) layout = g_array_new(FALSE, FALSE, sizeof(Instances));
    g_autoptr(GRegex) form = g_regex_new("^(?:([1-9]\\d?)[x*])?(\\d)g\\.(\\d{1,4})gb(?:[:x*]([1-9]\\d?))?$",
                                         G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) items = g_strsplit_set(text, ",+", MOST_ITEMS);
    for (char **item = items; *item != NULL; item++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(form, g_strstrip(*item), 0, &match)) {
            set_input_error(
                error, "Layout: cannot read \"%.60s\" (expected instances such as 3g.40gb,1g.10gb:3)", *item);
            return NULL;
        }
        Instances instances = {.compute = number_at(match, 2, 0),
                               .gb = number_at(match, 3, 0),
                               .count = number_at(match, 1, 1) * number_at(match, 4, 1)};
        g_array_append_val(layout, instances);
    }
    return g_steal_pointer(&layout);
}

static double gb_of(const Card *card, const Profile *profile)
{
    return (double)card->gb * profile->slices / profile->card_slices;
}

/* Names round the memory in several ways: a 3g.39gb is a 3g.40gb. */
static const Profile *find_profile(const Card *card, const Instances *instances)
{
    FOREACH_PROFILE(profile, card)
    if (profile->compute == instances->compute &&
        fabs(instances->gb - gb_of(card, profile)) <= MAX(0.75, 0.05 * gb_of(card, profile)))
        return profile;
    return NULL;
}

static void append_name(GString *out, const Card *card, const Profile *profile)
{
    g_string_append_printf(out, "%dg.%dgb", profile->compute, (int)round(gb_of(card, profile)));
}

/* Appends the rule that is broken, if the card lacks one of the profiles. */
static gboolean has_profiles(const Card *card, const GArray *layout, GString *rule)
{
    for (guint i = 0; i < layout->len; i++) {
        const Instances *instances = &g_array_index(layout, Instances, i);
        if (find_profile(card, instances) != NULL)
            continue;
        g_string_append_printf(rule, "it has no %dg.%dgb, only", instances->compute, instances->gb);
        FOREACH_PROFILE(profile, card)
        append_name(g_string_append(rule, profile->slices == 1 ? " " : ", "), card, profile);
        return FALSE;
    }
    return TRUE;
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each of at most eight instances */
static gboolean can_place(const Profile *const *wanted, int count, guint taken)
{
    if (count == 0)
        return TRUE;
    for (const char *start = wanted[0]->starts; *start != '\0'; start++) {
        guint slices = ((1U << wanted[0]->slices) - 1) << (*start - '0');
        if ((taken & slices) == 0 && can_place(wanted + 1, count - 1, taken | slices))
            return TRUE;
    }
    return FALSE;
}

static void append_starts(GString *rule, const Card *card, const GArray *layout)
{
    g_string_append(rule, "its instances would overlap, since each takes adjacent memory slices");
    for (guint i = 0; i < layout->len; i++) {
        const Profile *profile = find_profile(card, &g_array_index(layout, Instances, i));
        append_name(g_string_append(rule, i == 0 ? ": a " : "; a "), card, profile);
        g_string_append_printf(rule, " takes %d and may start%s at", profile->slices,
                               profile->starts[1] == '\0' ? " only" : "");
        for (const char *start = profile->starts; *start != '\0'; start++)
            g_string_append_printf(rule, "%s %c",
                                   start == profile->starts ? ""
                                   : start[1] != '\0'       ? ","
                                                            : " or",
                                   *start);
    }
}

/* Likewise, if the instances do not fit on the card together. */
static gboolean has_room(const Card *card, const GArray *layout, GString *rule)
{
    const Profile *wanted[MOST_SLICES] = {0};
    int count = 0;
    int slices = 0;
    for (guint i = 0; i < layout->len; i++) {
        const Instances *instances = &g_array_index(layout, Instances, i);
        const Profile *profile = find_profile(card, instances);
        slices += instances->count * profile->slices;
        for (int each = 0; each < instances->count && count < MOST_SLICES; each++)
            wanted[count++] = profile;
    }
    if (slices > card->model->mig_slices)
        g_string_append_printf(rule, "its instances take %d memory slices, and the card has %d", slices,
                               card->model->mig_slices);
    else if (!can_place(wanted, count, 0))
        append_starts(rule, card, layout);
    else
        return TRUE;
    return FALSE;
}

/* The cards that it could be, the larger of each model first. */
static GArray *list_cards(const CardModel *model, gint64 mem_mb)
{
    GArray *cards = g_array_new(FALSE, FALSE, sizeof(Card));
    for (guint i = 0; card_model_at(i) != NULL; i++) {
        const CardModel *each = card_model_at(i);
        for (int size = MOST_CARD_SIZES - 1; size >= 0 && each->mig_slices > 0; size--) {
            Card card = {each, mem_mb > 0 ? (int)divide_up(mem_mb, 1024) : each->sizes_gb[size]};
            if (card.gb > 0 && (model == NULL || model == each))
                g_array_append_val(cards, card);
        }
    }
    return cards;
}

/* A card that is not known may have any memory: that which makes an instance one of its profiles. */
static void add_implied_cards(GArray *cards, const Instances *instances)
{
    static const CardModel unknown[] = {{"", {0}, MOST_SLICES}, {"", {0}, 4}};
    for (const Profile *profile = profiles; profile < profiles + G_N_ELEMENTS(profiles); profile++) {
        Card card = {&unknown[profile->card_slices != MOST_SLICES],
                     instances->gb * profile->card_slices / profile->slices};
        if (profile->compute == instances->compute && card.gb > 0)
            g_array_append_val(cards, card);
    }
}

static void complete(GArray *layout, const Card *card)
{
    for (guint i = 0; i < layout->len; i++) {
        Instances *instances = &g_array_index(layout, Instances, i);
        const Profile *profile = find_profile(card, instances);
        instances->share = (double)profile->slices / profile->card_slices;
        instances->speeds = profile->speeds;
    }
}

gboolean mig_fit_layout(GArray *layout, const CardModel *model, gint64 *mem_mb, GError **error)
{
    g_autoptr(GArray) cards = list_cards(model, *mem_mb);
    if (model == NULL && *mem_mb == 0 && layout->len > 0)
        add_implied_cards(cards, &g_array_index(layout, Instances, 0));
    g_autoptr(GString) refusal = g_string_new(NULL);
    gboolean knew_profiles = FALSE;
    for (guint i = 0; i < cards->len; i++) {
        const Card *card = &g_array_index(cards, Card, i);
        g_autoptr(GString) rule = g_string_new(NULL);
        gboolean knows_profiles = has_profiles(card, layout, rule);
        if (knows_profiles && has_room(card, layout, rule)) {
            complete(layout, card);
            *mem_mb = (gint64)card->gb * 1024;
            return TRUE;
        }
        g_autofree char *capitals = g_ascii_strup(card->model->name, -1);
        g_autofree char *name = model != NULL ? g_strconcat("the ", capitals, NULL) : g_strdup("a card of");
        if (refusal->len == 0 || (knows_profiles && !knew_profiles))
            g_string_printf(refusal, "the layout is impossible on %s %dGB: %s", name, card->gb, rule->str);
        knew_profiles |= knows_profiles;
    }
    g_autofree char *name = g_ascii_strup(model != NULL ? model->name : "", -1);
    if (cards->len == 0)
        return fail(error, "the %s has no MIG; Shard= or MPS= can share it", name);
    return fail(error, "%s", refusal->str);
}

gboolean mig_identify(const char *type, const CardModel *model, gint64 card_mb, Instances *instance)
{
    const char *name = find_mig_profile(type);
    if (name == NULL)
        return FALSE;
    *instance = (Instances){
        .compute = *name - '0', .gb = (int)MIN(g_ascii_strtoull(name + 3, NULL, 10), 9999), .count = 1};
    g_autoptr(GArray) cards = list_cards(model, card_mb);
    const Profile *profile = NULL;
    for (guint i = 0; i < cards->len && profile == NULL; i++)
        profile = find_profile(&g_array_index(cards, Card, i), instance);

    /* On a card that is not known, it is taken to be like the A100's with as much compute. */
    for (gsize i = 0; profile == NULL; i++)
        if (profiles[i].compute >= instance->compute || profiles[i].slices == MOST_SLICES)
            profile = &profiles[i];
    instance->share = (double)profile->slices / profile->card_slices;
    instance->speeds = profile->speeds;
    return TRUE;
}
