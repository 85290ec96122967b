/* Finds names in free text. Most are told by where they stand, since "slurm" and "gpu" are names too; one
 * such as smith_lab is a name anywhere. */
#include "base/aliases.h"
#include "base/hostlist.h"
#include "base/words.h"

enum {
    LONGEST_NAME = 256
};

static const struct {
    const char *keys, *nouns, *sections; /* a section is as in USERCFG[ann] */
} contexts[ALIAS_KINDS] = {
    [ALIAS_USER] = {"User|Users|MailUser|SlurmUser|SlurmdUser|AccountingStorageUser|USERLIST", "user",
                    "USERCFG"},
    [ALIAS_ACCOUNT] =
        {"Account|Accounts|AllowAccounts|DenyAccounts|DefaultAccount|SetAccount|Parent|ParentName|"
         "Group|Groups|AllowGroups|GROUPLIST|ACCOUNTLIST",
         "account|group", "GROUPCFG|ACCOUNTCFG"},
    [ALIAS_JOB] = {"Name|JobName", NULL, NULL},
    [ALIAS_PARTITION] = {"Partition|Partitions|PartitionName|SetPartition|Alternate|CLASSLIST",
                         "partition|class", "CLASSCFG"},
    [ALIAS_QOS] = {"QOS|DefaultQOS|AllowQos|DenyQos|SetQOS|Preempt", "qos", NULL},
    [ALIAS_RESERVATION] = {"Reservation|ReservationName", "reservation", "SRCFG"},
    [ALIAS_FEATURE] = {"Feature|Features|Constraint", "feature|constraint", NULL},
    [ALIAS_LICENSE] = {"Licenses", "licence|license", NULL},
    [ALIAS_NODE] = {"Nodes|NodeName|NodeList|DownNodes|Like|HOSTLIST", "node", NULL},
    [ALIAS_TEXT] = {"ClusterName", NULL, NULL},
};

/* Values that are words of Slurm's; the last three are what Name= holds in gres.conf. */
#define KEYWORDS "ALL|(null)|gpu|mps|shard"

#define SUGGESTION "did you mean "

typedef struct {
    GpusimAliases *aliases;
    const char *at;
    GString *out;
    AliasKind subject; /* of the last name, which a suggestion would replace; ALIAS_KINDS before any */
    AliasKind entity;  /* what a command such as "sacctmgr modify user" is about; ALIAS_KINDS outside one */
} Rewrite;

static gboolean ends_name(const char *at)
{
    return *at == '\0' || strchr(" \t\r\n,;]'\"", *at) != NULL ||
           (strchr(".:)?", *at) != NULL && (at[1] == '\0' || strchr(" \r\n.,;'\"", at[1]) != NULL));
}

static void copy(Rewrite *rewrite, gsize length)
{
    g_string_append_len(rewrite->out, rewrite->at, (gssize)length);
    rewrite->at += length;
}

/* Slurm keeps accounts in lower case, however they were typed. */
static gboolean replace_if_met(Rewrite *rewrite, AliasKind kind, gsize length)
{
    g_autofree char *name = g_strndup(rewrite->at, length);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *alias = aliases_find(rewrite->aliases, kind, name);
    if (alias == NULL && (alias = aliases_find(rewrite->aliases, kind, lower)) == NULL)
        return FALSE;
    g_string_append(rewrite->out, alias);
    rewrite->at += length;
    return TRUE;
}

/* A name may hold spaces and punctuation, so the longest that has been met is taken. */
static gboolean replace_longest_met(Rewrite *rewrite, AliasKind kind)
{
    for (gsize length = strnlen(rewrite->at, LONGEST_NAME); length > 0; length--)
        if (ends_name(rewrite->at + length) && replace_if_met(rewrite, kind, length))
            return TRUE;
    return FALSE;
}

/* Of a name, or of one item of a host list with its ranges. */
static gsize name_length(const char *text, AliasKind kind)
{
    const char *at = text;
    while (!ends_name(at) && (kind <= ALIAS_JOB || strchr(":=()&|*<>", *at) == NULL)) {
        gsize range = *at == '[' && kind == ALIAS_NODE ? 1 + strspn(at + 1, G_CSET_DIGITS ",-") : 0;
        at += range > 0 && at[range] == ']' ? range + 1 : 1;
    }
    return (gsize)(at - text);
}

/* Such as ALL, a number of nodes, or the next key in partition=gpu,qos=long. */
static gboolean is_no_name(const char *word, char next, AliasKind kind)
{
    return is_one_of(word, kind == ALIAS_JOB ? KEYWORDS : "ALL|DEFAULT|(null)") ||
           (kind > ALIAS_JOB &&
            (next == '=' || word[strspn(word, G_CSET_DIGITS)] == '\0' || strcmp(word, "NAME") == 0));
}

static void replace_value(Rewrite *rewrite, AliasKind kind)
{
    gsize length = name_length(rewrite->at, kind);
    g_autofree char *name = g_strndup(rewrite->at, length);
    if (is_no_name(name, rewrite->at[length], kind) || replace_longest_met(rewrite, kind))
        return;
    g_string_append(rewrite->out,
                    (kind == ALIAS_NODE ? aliases_meet_list : aliases_meet)(rewrite->aliases, kind, name));
    rewrite->at += length;
}

/* Such as "ann,-bob". */
static void replace_list(Rewrite *rewrite, AliasKind kind)
{
    for (;; copy(rewrite, 1)) {
        copy(rewrite, strspn(rewrite->at, "\"'+-"));
        replace_value(rewrite, kind);
        if (*rewrite->at == '\0' || strchr(kind > ALIAS_JOB ? ",&|" : ",", *rewrite->at) == NULL)
            return;
    }
}

/* A host list such as curie[01-04], if its first host has been met. */
static gboolean replace_hosts(Rewrite *rewrite)
{
    gsize length = name_length(rewrite->at, ALIAS_NODE);
    g_autofree char *list = memchr(rewrite->at, '[', length) != NULL ? g_strndup(rewrite->at, length) : NULL;
    g_autoptr(GPtrArray) hosts = list != NULL ? hostlist_expand(list, NULL) : NULL;
    if (hosts == NULL || hosts->len == 0 ||
        aliases_find(rewrite->aliases, ALIAS_NODE, hosts->pdata[0]) == NULL)
        return FALSE;
    g_string_append(rewrite->out, aliases_meet_list(rewrite->aliases, ALIAS_NODE, list));
    rewrite->at += length;
    return TRUE;
}

static gboolean replace_unmistakable(Rewrite *rewrite)
{
    gsize length = 0;
    const char *alias = aliases_find_unmistakable(rewrite->aliases, rewrite->at, &length);
    if (alias == NULL)
        return FALSE;
    g_string_append(rewrite->out, alias);
    rewrite->at += length;
    return TRUE;
}

static void rewrite_word(Rewrite *rewrite)
{
    gsize length = 0;
    while (g_ascii_isalnum(rewrite->at[length]))
        length++;
    /* Slurm names a reservation after its first user or account, as in ann_3. */
    if (rewrite->at[length] == '_' && g_ascii_isdigit(rewrite->at[length + 1]) &&
        (replace_if_met(rewrite, ALIAS_USER, length) || replace_if_met(rewrite, ALIAS_ACCOUNT, length)))
        return;
    g_autofree char *word = g_strndup(rewrite->at, length);
    copy(rewrite, length);
    gsize sign = strspn(rewrite->at, "!+-");
    for (int kind = 0; kind < ALIAS_KINDS; kind++) {
        if (rewrite->at[sign] == '=' && is_one_of(word, contexts[kind].keys)) {
            copy(rewrite, sign + 1);
            replace_list(rewrite, rewrite->subject = (AliasKind)kind);
            return;
        }
        if (contexts[kind].sections != NULL &&
            ((*rewrite->at == '[' && is_one_of(word, contexts[kind].sections)) ||
             (*rewrite->at == ':' && strcmp(word, "USER") == 0))) {
            copy(rewrite, 1);
            replace_value(rewrite, (AliasKind)kind);
            return;
        }
        if (*rewrite->at == ' ' && contexts[kind].nouns != NULL && is_one_of(word, contexts[kind].nouns)) {
            copy(rewrite, 1 + strspn(rewrite->at + 1, "\"'"));
            if (replace_longest_met(rewrite, (AliasKind)kind))
                rewrite->subject = (AliasKind)kind;
            return;
        }
    }
}

/* Moves past the beginning of a command of sacctmgr or scontrol, up to what it changes. */
static gboolean enter_command(Rewrite *rewrite)
{
    static const AliasKind kinds[] = {ALIAS_USER,      ALIAS_ACCOUNT,     ALIAS_QOS, ALIAS_TEXT,
                                      ALIAS_PARTITION, ALIAS_RESERVATION, ALIAS_NODE};
    static const char initials[] = "uaqcprn";
    if (!starts_with_word(rewrite->at, "sacctmgr") && !starts_with_word(rewrite->at, "scontrol"))
        return FALSE;
    g_autoptr(GRegex) form =
        g_regex_new("\\w+(\\s+-\\S+)*\\s+(?:[mua]|cr|del|rem)\\w*(\\s+-\\S+)*\\s+\\K[uaqcprn]\\w*",
                    G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_ANCHORED, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    int end = 0;
    if (!g_regex_match(form, rewrite->at, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, &end))
        return FALSE;
    rewrite->entity = kinds[strchr(initials, g_ascii_tolower(rewrite->at[start])) - initials];
    gboolean has_name = rewrite->at[end] == '=';
    copy(rewrite, (gsize)end + has_name);
    if (has_name)
        replace_list(rewrite, rewrite->entity);
    return TRUE;
}

/* In a command, names stand without a key, or after one that may be cut short. */
static gboolean rewrite_argument(Rewrite *rewrite)
{
    gsize length = name_length(rewrite->at, ALIAS_NODE);
    g_autofree char *word = g_strndup(rewrite->at, length);
    gboolean is_key = rewrite->at[length] == '=';
    if (is_key && is_one_of(word, "n|na|nam|name|names")) {
        copy(rewrite, length + 1);
        replace_list(rewrite, rewrite->entity);
        return TRUE;
    }
    if (is_key || is_one_of(word, "where|set|sudo"))
        return FALSE;
    if (replace_if_met(rewrite, rewrite->entity, length))
        return TRUE;
    for (AliasKind kind = 0; kind < ALIAS_TEXT && rewrite->at[length] != '/' && rewrite->at[length] != ':';
         kind++)
        if (replace_if_met(rewrite, kind, length))
            return TRUE;
    return FALSE;
}

static void rewrite_suggestion(Rewrite *rewrite)
{
    copy(rewrite, strlen(SUGGESTION));
    copy(rewrite, strspn(rewrite->at, "\"'"));
    replace_longest_met(rewrite, rewrite->subject);
}

static void rewrite_folder(Rewrite *rewrite)
{
    copy(rewrite, 1);
    gsize length = strcspn(rewrite->at, "/ ");
    if (rewrite->at[length] == '/' && !replace_if_met(rewrite, ALIAS_USER, length))
        replace_if_met(rewrite, ALIAS_ACCOUNT, length);
}

char *gpusim_aliases_apply(GpusimAliases *aliases, const char *text)
{
    Rewrite rewrite = {aliases, text, g_string_new(NULL), ALIAS_KINDS, ALIAS_KINDS};
    while (*rewrite.at != '\0') {
        gboolean is_word = g_ascii_isalnum(*rewrite.at);
        if (*rewrite.at == ';' || g_str_has_prefix(rewrite.at, ": "))
            rewrite.entity = ALIAS_KINDS;
        if ((is_word && (replace_hosts(&rewrite) || enter_command(&rewrite))) ||
            replace_unmistakable(&rewrite) ||
            (is_word && rewrite.entity != ALIAS_KINDS && rewrite_argument(&rewrite)))
            continue;
        if (rewrite.subject != ALIAS_KINDS && starts_with_word(rewrite.at, SUGGESTION))
            rewrite_suggestion(&rewrite);
        else if (is_word)
            rewrite_word(&rewrite);
        else if (*rewrite.at == '/')
            rewrite_folder(&rewrite);
        else
            copy(&rewrite, 1);
    }
    return g_string_free(rewrite.out, FALSE);
}
