// SPDX-License-Identifier: MIT
#include <string.h>

#include "events/syntax/modifier.h"
#include "events/syntax/parser.h"

/* Intel's manual writes an event and its mask as A8H and 01H. Join them with a colon. */
static void join_manual_codes(char *text)
{
	size_t digits = strspn(text, "0123456789abcdefABCDEF");
	char *gap = text + digits + 1, *mask;

	if (!digits || to_upper(text[digits]) != 'H' || !is_space(*gap))
		return;
	mask = pmcshim_trim(gap);
	if (pmcshim_after(mask, "with "))
		mask = pmcshim_trim(mask + strlen("with "));
	*gap = ':';
	memmove(gap + 1, mask, strlen(mask) + 1);
}

static int check_characters(struct pmcshim_spelling *spelling, const char *text,
			    struct pmcshim_error *err)
{
	for (; *text; text++) {
		if (is_space(*text) || *text == ';')
			return pmcshim_reject(spelling, err, -EINVAL, "an event has no %s in it; separate events with commas",
					      *text == ';' ? "semicolon" : "white space");
		if (*text < ' ' || *text > '~')
			return pmcshim_reject(spelling, err, -EINVAL, "an event is plain ASCII; retype it, as pasted text may hold look-alike dashes or spaces");
		if (*text == '"' || *text == '\'')
			return pmcshim_reject(spelling, err, -EINVAL, "an event has no quotation marks in it; remove them");
	}
	return 0;
}

static int parse_name(struct pmcshim_spelling *spelling, char *text, struct pmcshim_error *err)
{
	char *mark;

	if (spelling->name)
		return pmcshim_reject(spelling, err, -EINVAL, "'%s' is not a term, and '%s' already names the event; count two events separately",
				      quote(text), quote(spelling->name));
	join_manual_codes(text);
	if (check_characters(spelling, text, err))
		return -EINVAL;

	mark = strstr(text, "::");
	if (mark && !memchr(text, ':', (size_t)(mark - text))) {
		if (spelling->pmu || mark == text)
			return pmcshim_reject(spelling, err, -EINVAL, "'::' must follow the name of one PMU");
		*mark = '\0';
		spelling->pmu = text;
		text = mark + 2;
		/* PAPI writes its components with three colons. */
		if (*text == ':' && !pmcshim_among(spelling->pmu, "perf_event perf"))
			return pmcshim_reject(spelling, err, -EOPNOTSUPP, "PAPI's %s component is not the core PMU, which is all that pmcshim counts; use PAPI or perf for it",
					      quote(spelling->pmu));
		if (*text == ':') {
			spelling->pmu = NULL;
			text++;
		}
	}

	/* PAPI_EVENTS says how a region reports a value, which does not change the event. */
	mark = strrchr(text, '=');
	if (mark && pmcshim_among(mark + 1, "instant delta"))
		*mark = '\0';

	spelling->name = text;
	if (!strcspn(text, ":."))
		return pmcshim_reject(spelling, err, -EINVAL, "the event's name is missing; `pmcread list` shows the names");
	while ((mark = strpbrk(text, ":."))) {
		text = mark + 1;
		if (!strcspn(text, ":."))
			return pmcshim_reject(spelling, err, -EINVAL, "a unit mask or modifier is missing after a ':' or '.'; add it, or remove the separator");
		if (spelling->nr_words == MAX_WORDS)
			return pmcshim_reject(spelling, err, -E2BIG, "it has more than the limit of %d unit masks and modifiers",
					      MAX_WORDS);
		spelling->dotted |= (__u32)(*mark == '.') << spelling->nr_words;
		spelling->words[spelling->nr_words++] = text;
		*mark = '\0';
	}
	return 0;
}

static int parse_label(struct pmcshim_spelling *spelling, char *text, struct pmcshim_error *err)
{
	size_t length = strlen(text);

	if (length >= 2 && strchr("'\"", *text) && text[length - 1] == *text) {
		text[length - 1] = '\0';
		text++;
	}
	if (!*text || spelling->label)
		return pmcshim_reject(spelling, err, -EINVAL, "name= takes one label, such as name=loads");
	spelling->label = text;
	return 0;
}

static int parse_term(struct pmcshim_spelling *spelling, char *term, struct pmcshim_error *err)
{
	char *equals = strchr(term, '='), *value;
	int ret;

	if (equals) {
		value = pmcshim_trim(equals + 1);
		*equals = '\0';
		if (same(pmcshim_trim(term), "name"))
			return parse_label(spelling, value, err);
		equals = term + strlen(term);
		*equals = '=';
		memmove(equals + 1, value, strlen(value) + 1);
		if (strcspn(term, ":.") > (size_t)(equals - term))
			return pmcshim_modifier_require(spelling, term, err);
	}
	ret = pmcshim_modifier_add(spelling, term, err);
	if (ret > 0 && spelling->name && !strpbrk(term, "._-"))
		return pmcshim_modifier_require(spelling, term, err);
	return ret > 0 ? parse_name(spelling, term, err) : ret;
}

static int parse_modifiers(struct pmcshim_spelling *spelling, char *text, struct pmcshim_error *err)
{
	int ret = 0;

	while (!ret && text && *text)
		ret = pmcshim_modifier_require(spelling, strsep(&text, ":"), err);
	return ret;
}

bool pmcshim_is_other_pmu(const char *name)
{
	return pmcshim_after(name, "uncore") || pmcshim_after(name, "cstate_") ||
	       pmcshim_after(name, "amd_") || strstr(name, "_unc") ||
	       pmcshim_among(name, "msr power power_core rapl amd64_rapl intel_pt intel_bts i915 software tracepoint breakpoint kprobe uprobe");
}

bool pmcshim_is_package_pmu(const char *name)
{
	return pmcshim_after(name, "uncore_") || pmcshim_after(name, "amd_umc") ||
	       pmcshim_among(name, "power amd_df amd_l3");
}

int pmcshim_check_core_pmu(const struct pmcshim_spelling *spelling, const char *name,
			   struct pmcshim_error *err)
{
	if (pmcshim_is_other_pmu(name))
		return pmcshim_reject(spelling, err, -EOPNOTSUPP, "%s is not the core PMU; of the others, pmcshim counts power/.../, uncore_NAME/.../, amd_umc/.../, amd_df/.../ and amd_l3/.../; use perf for the rest",
				      quote(name));
	return 0;
}

/* Only the kernel knows what the terms of a package event mean. */
static int keep_term(struct pmcshim_spelling *spelling, char *term, struct pmcshim_error *err)
{
	if (spelling->nr_words == MAX_WORDS)
		return pmcshim_reject(spelling, err, -E2BIG, "it has more than the limit of %d terms",
				      MAX_WORDS);
	spelling->words[spelling->nr_words++] = term;
	return check_characters(spelling, term, err);
}

static int parse_terms(struct pmcshim_spelling *spelling, char *head, char *terms,
		       struct pmcshim_error *err)
{
	const bool package = pmcshim_is_package_pmu(head);
	char *end = pmcshim_find_unquoted(terms, "/"), *tail;
	int ret = 0;

	if (!package && pmcshim_check_core_pmu(spelling, head, err))
		return -EOPNOTSUPP;
	if (!end)
		return pmcshim_reject(spelling, err, -EINVAL, "the closing '/' is missing; terms look like cpu/event=0xc0,umask=0/");
	*end = '\0';
	tail = end + 1;

	if (package || pmcshim_among(head, "cpu cpu_core cpu_atom cpu_lowpower ibs_op ibs_fetch"))
		spelling->pmu = head;
	else
		ret = parse_name(spelling, head, err);

	while (!ret && terms) {
		char *comma = pmcshim_find_unquoted(terms, ",");

		if (comma)
			*comma = '\0';
		terms = pmcshim_trim(terms);
		if (*terms && package && !pmcshim_after(terms, "name="))
			ret = keep_term(spelling, terms, err);
		else if (*terms)
			ret = parse_term(spelling, terms, err);
		terms = comma ? comma + 1 : NULL;
	}
	if (!ret && package && *tail)
		return pmcshim_reject(spelling, err, -EINVAL, "it counts for the whole package, in every mode; leave out the '%s'",
				      quote(tail));
	return ret ?: parse_modifiers(spelling, tail + (*tail == ':'), err);
}

int pmcshim_spelling_parse(struct pmcshim_spelling *spelling, const struct pmcshim_item *item,
			   struct pmcshim_error *err)
{
	char *text = spelling->storage, *suffix, *slash;
	int ret;

	memset(spelling, 0, offsetof(struct pmcshim_spelling, storage));
	spelling->text = item->text;
	suffix = stpcpy(text, item->text) + 1;
	memcpy(suffix, item->suffix, strlen(item->suffix) + 1);

	if (*text == '@')
		return pmcshim_reject(spelling, err, -EINVAL, "a file of events needs an option to itself, as in pmcread -e @FILE");
	slash = strchr(text, '/');
	if (slash) {
		*slash = '\0';
		ret = parse_terms(spelling, text, slash + 1, err);
	} else {
		ret = parse_name(spelling, text, err);
	}
	spelling->own = spelling->modifiers.given;
	return ret ?: parse_modifiers(spelling, suffix, err);
}
