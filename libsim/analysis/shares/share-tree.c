#include "analysis/shares/share-tree.h"

#include "base/words.h"
#include "model/maui.h"

typedef struct {
    int parent;                 /* among whose children it competes; an earlier member, or -1 for the root */
    const char *account, *user; /* `user` is NULL for an account */
    gboolean follows_parent;    /* Fairshare=parent */
    gboolean has_jobs;          /* somewhere in the trace, of its own or below it */
    double shares;
    guint holder;

    gint64 asked, held; /* now, with those below it */
    double counted;     /* the tree's `clock` up to which `portion` has them */
    Portion portion;
} Member;

struct ShareTree {
    const GpusimSchedule *schedule;
    GArray *members;
    GHashTable *by_name; /* 1 + an index, under "account\nuser"; a user's default is under "\nuser" too */
    GHashTable *by_job;  /* the same, under the Names of a job's account and user */
    GStringChunk *text;
    GPtrArray *holders;
    gint64 *asked_by_holder;
    guint rivals;
    gint64 capacity;
    double clock; /* contended seconds */
};

static Member *member_at(const ShareTree *tree, guint index)
{
    return &g_array_index(tree->members, Member, index);
}

static gboolean is_user_with_jobs(const Member *member)
{
    return member->has_jobs && member->user != NULL;
}

static int look_up(const ShareTree *tree, const char *account, const char *user)
{
    g_autofree char *key = g_strconcat(account, "\n", user, NULL);
    return GPOINTER_TO_INT(g_hash_table_lookup(tree->by_name, key)) - 1;
}

static void file_member(ShareTree *tree, const char *account, const char *user, guint index)
{
    g_hash_table_insert(tree->by_name, g_strconcat(account, "\n", user, NULL), GUINT_TO_POINTER(index + 1));
}

static int add_member(ShareTree *tree, const Association *association)
{
    int parent = association->parent;
    gboolean follows_parent = association->shares == SHARES_OF_PARENT;
    if (parent > 0 && member_at(tree, (guint)parent)->follows_parent)
        parent = member_at(tree, (guint)parent)->parent;
    Member member = {.parent = parent,
                     .account = g_string_chunk_insert_const(tree->text, association->account),
                     .user = *association->user != '\0' ? association->user : NULL,
                     .follows_parent = follows_parent,
                     .shares = follows_parent ? 1 : (double)association->shares};
    guint index = tree->members->len;
    g_array_append_val(tree->members, member);
    if (look_up(tree, association->account, association->user) < 0)
        file_member(tree, association->account, association->user, index);
    if (member.user != NULL && (association->is_default || look_up(tree, "", member.user) < 0))
        file_member(tree, "", member.user, index);
    return (int)index;
}

ShareTree *share_tree_new(const GpusimSchedule *schedule)
{
    ShareTree *tree = g_new(ShareTree, 1);
    *tree = (ShareTree){.schedule = schedule,
                        .members = g_array_new(FALSE, FALSE, sizeof(Member)),
                        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .by_job = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                        .text = g_string_chunk_new(1024),
                        .holders = g_ptr_array_new()};
    const GArray *associations = schedule->cluster->accounting.associations;
    for (guint i = 0; i < associations->len; i++)
        add_member(tree, &g_array_index(associations, Association, i));
    if (associations->len == 0)
        add_member(tree, &(Association){.account = "root", .user = "", .parent = -1});
    return tree;
}

void share_tree_free(ShareTree *tree)
{
    g_array_unref(tree->members);
    g_hash_table_unref(tree->by_name);
    g_hash_table_unref(tree->by_job);
    g_string_chunk_free(tree->text);
    g_ptr_array_unref(tree->holders);
    g_free(tree->asked_by_holder);
    g_free(tree);
}

static guint associate(ShareTree *tree, const Job *job)
{
    const GpusimTrace *trace = tree->schedule->trace;
    const char *written = trace_text(trace, job->account);
    g_autofree char *account = g_ascii_strdown(written, -1);
    const char *user = job->user != 0 ? trace_text(trace, job->user) : "(no user)";
    int found = look_up(tree, account, user);
    int parent = *account != '\0' ? look_up(tree, account, "") : 0;
    if (found < 0 && parent < 0)
        parent = add_member(tree, &(Association){.account = account, .user = "", .shares = 1});
    if (found < 0)
        found =
            add_member(tree, &(Association){.account = account, .user = user, .parent = parent, .shares = 1});
    Member *member = member_at(tree, (guint)found);
    for (int i = found; i >= 0; i = member_at(tree, (guint)i)->parent)
        member_at(tree, (guint)i)->has_jobs = TRUE;
    member->account = *written != '\0' ? written : member->account;
    return (guint)found;
}

guint share_tree_find(ShareTree *tree, const Job *job)
{
    /* GLib may hash the lower half alone, so both names go into that. */
    guint64 names = (guint64)job->account << 32 | (job->user ^ job->account << 16);
    gpointer found = g_hash_table_lookup(tree->by_job, &names);
    if (found == NULL) {
        guint64 *key = g_new(guint64, 1);
        *key = names;
        g_hash_table_insert(tree->by_job, key, found = GUINT_TO_POINTER(associate(tree, job) + 1));
    }
    return GPOINTER_TO_UINT(found) - 1;
}

static void name_holders(ShareTree *tree, gboolean by_user)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_set_size(tree->holders, 0);
    for (guint i = 0; i < tree->members->len; i++) {
        Member *member = member_at(tree, i);
        if (!is_user_with_jobs(member))
            continue;
        g_autofree char *key = by_user ? g_strdup(member->user) : g_ascii_strdown(member->account, -1);
        if (!g_hash_table_contains(places, key)) {
            g_hash_table_insert(places, g_strdup(key), GUINT_TO_POINTER(tree->holders->len));
            g_ptr_array_add(tree->holders, (gpointer)(by_user ? member->user : member->account));
        }
        member->holder = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
    }
}

static double maui_target(const MauiRules *maui, const char *name, gboolean is_user)
{
    return is_user ? maui_credential(maui, "user", name).target
                   : MAX(maui_credential(maui, "group", name).target,
                         maui_credential(maui, "account", name).target);
}

/* Maui has targets in percent. Holders without one divide the rest. */
static void weigh_by_maui(ShareTree *tree, gboolean by_user)
{
    const MauiRules *maui = tree->schedule->cluster->maui;
    double rest = 100;
    double unset = 0;
    for (guint i = 0; i < tree->holders->len; i++) {
        double target = maui_target(maui, tree->holders->pdata[i], by_user);
        rest -= target;
        unset += target == 0;
    }
    for (guint i = 0; i < tree->members->len; i++) {
        Member *member = member_at(tree, i);
        if (!is_user_with_jobs(member))
            continue;
        double target = maui_target(maui, tree->holders->pdata[member->holder], by_user);
        Member *weighed = by_user || member->parent == 0 ? member : member_at(tree, (guint)member->parent);
        weighed->shares = target > 0 ? target : MAX(0, rest) / unset;
    }
}

const GPtrArray *share_tree_list_holders(ShareTree *tree, const char **key)
{
    name_holders(tree, FALSE);
    gboolean by_user = tree->holders->len < 2;
    if (by_user)
        name_holders(tree, TRUE);
    if (tree->schedule->cluster->maui != NULL)
        weigh_by_maui(tree, by_user);
    tree->asked_by_holder = g_new0(gint64, tree->holders->len + 1);
    *key = by_user ? "user" : "account";
    return tree->holders;
}

guint share_tree_count_members(const ShareTree *tree)
{
    return tree->members->len;
}

void share_tree_set_capacity(ShareTree *tree, gint64 capacity)
{
    tree->capacity = capacity;
}

/* Jobs that share GPUs may hold more than there are. */
static void catch_up(const ShareTree *tree, Member *member)
{
    double seconds = tree->clock - member->counted;
    member->portion.held += (double)member->held * seconds;
    member->portion.claim += (double)MAX(member->held, MIN(member->asked, tree->capacity)) * seconds;
    member->counted = tree->clock;
}

void share_tree_change(ShareTree *tree, guint association, gint64 asked, gint64 held)
{
    gint64 *by_holder = &tree->asked_by_holder[member_at(tree, association)->holder];
    tree->rivals -= *by_holder > 0;
    *by_holder += asked;
    tree->rivals += *by_holder > 0;
    for (int i = (int)association; i >= 0; i = member_at(tree, (guint)i)->parent) {
        Member *member = member_at(tree, (guint)i);
        catch_up(tree, member);
        member->asked += asked;
        member->held += held;
    }
}

guint share_tree_count_rivals(const ShareTree *tree)
{
    return tree->rivals;
}

void share_tree_advance(ShareTree *tree, double seconds)
{
    tree->clock += seconds;
}

void share_tree_collect(ShareTree *tree, Portion *of_members)
{
    for (guint i = 0; i < tree->members->len; i++) {
        catch_up(tree, member_at(tree, i));
        of_members[i] = member_at(tree, i)->portion;
        member_at(tree, i)->portion = (Portion){0};
    }
}

typedef struct {
    guint member, parent;
    double shares, claim_per_share;
    double shares_left; /* its own, and those of the siblings after it */
} Turn;

static int compare_turns(gconstpointer a, gconstpointer b)
{
    const Turn *x = a;
    const Turn *y = b;
    return x->parent != y->parent ? COMPARE(x->parent, y->parent)
                                  : COMPARE(x->claim_per_share, y->claim_per_share);
}

/* Parents come before their children, and among siblings the most modest first: what it leaves goes to the
 * rest. */
static GArray *order_turns(const ShareTree *tree, const Portion *of_members)
{
    GArray *turns = g_array_new(FALSE, FALSE, sizeof(Turn));
    for (guint i = 1; i < tree->members->len; i++) {
        const Member *member = member_at(tree, i);
        if (of_members[i].claim > 0)
            g_array_append_vals(
                turns,
                &(Turn){i, (guint)member->parent, member->shares, of_members[i].claim / member->shares, 0},
                1);
    }
    g_array_sort(turns, compare_turns);
    for (guint i = turns->len; i-- > 0;) {
        Turn *turn = &g_array_index(turns, Turn, i);
        turn->shares_left =
            turn->shares + (i + 1 < turns->len && turn[1].parent == turn->parent ? turn[1].shares_left : 0);
    }
    return turns;
}

/* An account's `due` is used up as its children take theirs. Those with no shares come last, and take what is
 * left.
 */
void share_tree_divide(const ShareTree *tree, Portion *of_members, Portion *of_holders)
{
    g_autoptr(GArray) turns = order_turns(tree, of_members);
    of_members[0].due = of_members[0].held;
    for (guint i = 0; i < turns->len; i++) {
        const Turn *turn = &g_array_index(turns, Turn, i);
        const Member *member = member_at(tree, turn->member);
        Portion *own = &of_members[turn->member];
        double part = turn->shares > 0 ? turn->shares / turn->shares_left : 1;
        own->due = MIN(own->claim, of_members[turn->parent].due * part);
        of_members[turn->parent].due -= own->due;
        if (member->user != NULL) {
            of_holders[member->holder].due += own->due;
            of_holders[member->holder].held += own->held;
        }
    }
}

void share_tree_divide_among_all(const ShareTree *tree, Portion *of_holders)
{
    g_autofree Portion *of_members = g_new0(Portion, tree->members->len);
    for (guint i = 0; i < tree->members->len; i++)
        of_members[i] = (Portion){.held = i == 0, .claim = member_at(tree, i)->has_jobs};
    share_tree_divide(tree, of_members, of_holders);
}
