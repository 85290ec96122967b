#include "base/aliases.h"

#include "base/hostlist.h"
#include "base/words.h"

#define COUNT_MARKS ":*" /* as in matlab:2 and a100*2 */

static const struct {
    const char *noun;
    const char *between; /* what parts the names of a list */
    gboolean is_caseless, may_be_plain;
} kinds[ALIAS_KINDS] = {
    [ALIAS_USER] = {"user", ",", FALSE, FALSE},
    [ALIAS_ACCOUNT] = {"account", ",", TRUE, FALSE},
    [ALIAS_JOB] = {"job", "", FALSE, FALSE},
    [ALIAS_PARTITION] = {"partition", ",", FALSE, TRUE},
    [ALIAS_QOS] = {"qos", ",", TRUE, TRUE},
    [ALIAS_RESERVATION] = {"reservation", ",", FALSE, TRUE},
    [ALIAS_FEATURE] = {"feature", ",&|()[] " COUNT_MARKS, TRUE, TRUE},
    [ALIAS_LICENSE] = {"license", ",|" COUNT_MARKS, TRUE, FALSE},
    [ALIAS_NODE] = {"node", NULL, FALSE, TRUE},
    [ALIAS_TEXT] = {"text", "", FALSE, TRUE},
};

#define PLAIN_NAME                                                                                        \
    "^(?:(?>all|default|normal|main|general|standard|batch|compute|cpu|gpu|mig|node|debug|test|dev|"      \
    "interactive|short|medium|long|high|low|big|large|small|mem|shared|serial|parallel|preempt|priority|" \
    "scavenger|maint|open|closed|amd|intel|nvlink|ib|(?:[ahlptv]|rtx)\\d{1,4}s?(?!\\d)|[cgn](?![a-z]))"   \
    "|\\d{1,4}(?!\\d)|[-_.])+$"

/* Words of gpusim's own output that a site may use as names too. They are replaced only where a name stands.
 */
#define OWN_WORDS                                                                                            \
    "account|accounts|and|any|are|backfill|baseline|better|but|can|cancelled|change|close|cluster|"          \
    "completed|"                                                                                             \
    "conf|conservative|core|cores|cpus|csv|day|days|easy|error|failed|fair|feature|fifo|first|for|free|"     \
    "full|gpus|gpusim|gres|group|has|held|hour|hours|idle|job|jobs|json|license|limit|limits|max|maui|mean|" \
    "memory|mixed|more|new|nodes|none|not|off|old|one|only|other|oversubscribe|partition|passed|pending|"    \
    "policy|poor|preempted|qos|queue|recorded|rejected|reservation|reserved|rough|run|running|sacct|set|"    \
    "shard|share|site|size|slurm|start|study|text|the|time|timeout|trace|try|unclear|unlimited|untyped|use|" \
    "user|users|wait|waits|week|whole|with|work|worse|yes"

struct GpusimAliases {
    GRecMutex lock;
    GStringChunk *texts;
    GRegex *plain;
    GHashTable *by_name[ALIAS_KINDS], *by_list[ALIAS_KINDS];
    guint counts[ALIAS_KINDS];
    GHashTable *unmistakable; /* name -> alias */
    GHashTable *longest;      /* by the first word of such names, the length of the longest */
};

GpusimAliases *gpusim_aliases_new(void)
{
    GpusimAliases *aliases = g_new0(GpusimAliases, 1);
    g_rec_mutex_init(&aliases->lock);
    aliases->texts = g_string_chunk_new(4096);
    aliases->plain = g_regex_new(PLAIN_NAME, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    for (int kind = 0; kind < ALIAS_KINDS; kind++) {
        aliases->by_name[kind] = g_hash_table_new(g_str_hash, g_str_equal);
        aliases->by_list[kind] = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_add(aliases->by_name[kind], "");
        g_hash_table_add(aliases->by_name[kind], "*"); /* each group, in a rule */
    }
    g_hash_table_add(aliases->by_name[ALIAS_ACCOUNT], "root");
    aliases->unmistakable = g_hash_table_new(g_str_hash, g_str_equal);
    aliases->longest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return aliases;
}

void gpusim_aliases_free(GpusimAliases *aliases)
{
    if (aliases == NULL)
        return;
    for (int kind = 0; kind < ALIAS_KINDS; kind++) {
        g_hash_table_unref(aliases->by_name[kind]);
        g_hash_table_unref(aliases->by_list[kind]);
    }
    g_hash_table_unref(aliases->unmistakable);
    g_hash_table_unref(aliases->longest);
    g_regex_unref(aliases->plain);
    g_string_chunk_free(aliases->texts);
    g_rec_mutex_clear(&aliases->lock);
    g_free(aliases);
}

const char *aliases_find(GpusimAliases *aliases, AliasKind kind, const char *name)
{
    g_rec_mutex_lock(&aliases->lock);
    const char *alias = g_hash_table_lookup(aliases->by_name[kind], name);
    g_rec_mutex_unlock(&aliases->lock);
    return alias;
}

gboolean is_alias(AliasKind kind, const char *name)
{
    gsize length = strlen(kinds[kind].noun);
    return strncmp(name, kinds[kind].noun, length) == 0 && name[length] == '-' &&
           g_ascii_string_to_unsigned(name + length + 1, 10, 1, G_MAXUINT, NULL, NULL);
}

gboolean could_be_any_sites(const GpusimAliases *aliases, const char *name)
{
    return g_regex_match(aliases->plain, name, 0, NULL);
}

static gboolean is_number(const char *name)
{
    return name[strspn(name, G_CSET_DIGITS "-_.:,")] == '\0';
}

static gboolean is_a_persons(GpusimAliases *aliases, const char *word)
{
    return !is_number(word) && !is_one_of(word, "all|default|normal|root") &&
           (aliases_find(aliases, ALIAS_USER, word) != NULL ||
            aliases_find(aliases, ALIAS_ACCOUNT, word) != NULL);
}

/* Such as the reservation p200_1, which Slurm named after the account p200. */
static gboolean is_named_after_a_person(GpusimAliases *aliases, const char *name)
{
    g_auto(GStrv) words = g_strsplit_set(name, "-_.", -1);
    g_autofree char *stem =
        g_strndup(name, strrchr(name, '_') != NULL ? (gsize)(strrchr(name, '_') - name) : 0);
    gboolean found = is_a_persons(aliases, name) || is_a_persons(aliases, stem);
    for (char **word = words; *word != NULL; word++)
        found |= is_a_persons(aliases, *word);
    return found;
}

static gboolean stays(GpusimAliases *aliases, AliasKind kind, const char *name)
{
    return is_alias(kind, name) || (kinds[kind].may_be_plain && could_be_any_sites(aliases, name) &&
                                    (kind > ALIAS_RESERVATION || !is_named_after_a_person(aliases, name)));
}

static gboolean is_in_word(char c)
{
    return g_ascii_isalnum(c) || (guchar)c >= 0x80;
}

static char *first_word(const char *text)
{
    gsize length = 1;
    while (is_in_word(text[length]))
        length++;
    return g_strndup(text, length);
}

/* People are called all sorts of words, so a name of theirs is unmistakable only if it is more than letters.
 */
static void note_if_unmistakable(GpusimAliases *aliases, AliasKind kind, const char *name, const char *alias)
{
    gboolean is_letters = name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z)] == '\0';
    if (kind == ALIAS_JOB || is_number(name) || could_be_any_sites(aliases, name) ||
        is_one_of(name, OWN_WORDS) || (is_letters && (kind <= ALIAS_ACCOUNT || strlen(name) < 3)) ||
        g_hash_table_contains(aliases->unmistakable, name))
        return;
    g_hash_table_insert(aliases->unmistakable, g_string_chunk_insert(aliases->texts, name), (gpointer)alias);
    char *word = first_word(name);
    gsize longest = GPOINTER_TO_SIZE(g_hash_table_lookup(aliases->longest, word));
    g_hash_table_insert(aliases->longest, word, GSIZE_TO_POINTER(MAX(longest, strlen(name))));
}

const char *aliases_find_unmistakable(GpusimAliases *aliases, const char *text, gsize *length)
{
    g_autofree char *word = first_word(text);
    const char *alias = NULL;
    g_rec_mutex_lock(&aliases->lock);
    for (*length = strnlen(text, GPOINTER_TO_SIZE(g_hash_table_lookup(aliases->longest, word))); *length > 0;
         --*length) {
        g_autofree char *name = is_in_word(text[*length]) ? NULL : g_strndup(text, *length);
        if (name != NULL && (alias = g_hash_table_lookup(aliases->unmistakable, name)) != NULL)
            break;
    }
    g_rec_mutex_unlock(&aliases->lock);
    return alias;
}

static const char *fresh_alias(GpusimAliases *aliases, AliasKind kind)
{
    char fresh[32];
    do
        g_snprintf(fresh, sizeof fresh, "%s-%u", kinds[kind].noun, ++aliases->counts[kind]);
    while (g_hash_table_contains(aliases->by_name[kind], fresh));
    return g_string_chunk_insert(aliases->texts, fresh);
}

static const char *add_name(GpusimAliases *aliases, AliasKind kind, const char *name)
{
    char *own = g_string_chunk_insert(aliases->texts, name);
    g_autofree char *key = kinds[kind].is_caseless ? g_ascii_strdown(name, -1) : g_strdup(name);
    const char *alias = g_hash_table_lookup(aliases->by_name[kind], key);
    if (alias == NULL) {
        alias = stays(aliases, kind, key) ? own : fresh_alias(aliases, kind);
        /* RootOnly needs root's name. Root takes a number all the same, as in the baselines that users keep.
         */
        alias = kind == ALIAS_USER && strcmp(name, "root") == 0 ? own : alias;
        g_hash_table_insert(aliases->by_name[kind], g_string_chunk_insert(aliases->texts, key),
                            (gpointer)alias);
    }
    alias = same_word(alias, name) ? own : alias;
    g_hash_table_insert(aliases->by_name[kind], own, (gpointer)alias);
    if (alias == own)
        return alias;
    note_if_unmistakable(aliases, kind, name, alias);
    note_if_unmistakable(aliases, kind, key, alias);
    /* A message may cut a host list short, which leaves the stem of its names. */
    if (kind == ALIAS_NODE) {
        key[strcspn(key, G_CSET_DIGITS "-_.")] = '\0';
        note_if_unmistakable(aliases, kind, key, kinds[kind].noun);
    }
    return alias;
}

const char *aliases_meet(GpusimAliases *aliases, AliasKind kind, const char *name)
{
    g_rec_mutex_lock(&aliases->lock);
    const char *alias = g_hash_table_lookup(aliases->by_name[kind], name);
    alias = alias != NULL ? alias : add_name(aliases, kind, name);
    g_rec_mutex_unlock(&aliases->lock);
    return alias;
}

static void append_hosts(GpusimAliases *aliases, const char *list, GString *out)
{
    g_autoptr(GPtrArray) hosts = hostlist_expand(list, NULL);
    g_autoptr(GPtrArray) renamed = g_ptr_array_new();
    gboolean differs = FALSE;
    for (guint i = 0; hosts != NULL && i < hosts->len; i++) {
        g_ptr_array_add(renamed, (gpointer)aliases_meet(aliases, ALIAS_NODE, hosts->pdata[i]));
        differs |= strcmp(renamed->pdata[i], hosts->pdata[i]) != 0;
    }
    if (differs)
        hostlist_append(out, (const char *const *)renamed->pdata, renamed->len);
    else
        g_string_append(out, hosts != NULL ? list : aliases_meet(aliases, ALIAS_NODE, list));
}

static void append_names(GpusimAliases *aliases, AliasKind kind, const char *list, GString *out)
{
    for (const char *at = list; *at != '\0';) {
        if (*at == '-' && kind <= ALIAS_ACCOUNT) /* a reservation bars this one */
            g_string_append_c(out, *at++);
        gsize length = strcspn(at, kinds[kind].between);
        g_autofree char *name = g_strndup(at, length);
        gboolean is_count = at > list && strchr(COUNT_MARKS, at[-1]) != NULL && is_number(name);
        g_string_append(out, is_count ? name : aliases_meet(aliases, kind, name));
        at += length;
        if (*at != '\0')
            g_string_append_c(out, *at++);
    }
}

const char *aliases_meet_list(GpusimAliases *aliases, AliasKind kind, const char *list)
{
    g_rec_mutex_lock(&aliases->lock);
    char *shown = *list != '\0' ? g_hash_table_lookup(aliases->by_list[kind], list) : "";
    if (shown == NULL) {
        g_autoptr(GString) out = g_string_new(NULL);
        if (kind == ALIAS_NODE)
            append_hosts(aliases, list, out);
        else
            append_names(aliases, kind, list, out);
        shown = g_string_chunk_insert(aliases->texts, out->str);
        g_hash_table_insert(aliases->by_list[kind], g_string_chunk_insert(aliases->texts, list), shown);
    }
    g_rec_mutex_unlock(&aliases->lock);
    return shown;
}

const char *gpusim_aliases_get(GpusimAliases *aliases, const char *kind, const char *name)
{
    for (int i = 0; i < ALIAS_KINDS; i++)
        if (strcmp(kinds[i].noun, kind) == 0)
            return aliases_meet(aliases, (AliasKind)i, name);
    g_return_val_if_reached("");
}
