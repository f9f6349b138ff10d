// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/sysfs.h"
#include "events/names/catalog.h"
#include "events/syntax/text.h"
#include "papi/spelling.h"

#define FLAGS		"u k h g e i t intx intxcp mg mh pinned excl hw_smpl"
#define NUMBERS		"c ldlat fe_thres cpu period freq precise"
/* None of these changes a count. PAPI itself overrides pinned, and x86 has no mode for h. */
#define IGNORED		"h pinned excl hw_smpl period freq precise"

struct parser {
	struct papi_spelling *out;
	const char *text, *name;
	int bare_domains;		/* u and k without a value */
	bool host, guest;
	struct pmcshim_error *err;
};

/* A flag is one letter of these, and a number has C's prefixes, so that 010 is 8. */
static bool read_value(const char *key, const char *text, unsigned long long *value)
{
	char *end;

	if (pmcshim_among(key, FLAGS)) {
		*value = !text || pmcshim_among(text, "1 y t");
		return *value || pmcshim_among(text, "0 n f");
	}
	if (!text || !is_digit(*text) || !pmcshim_among(key, NUMBERS))
		return false;
	*value = strtoull(text, &end, 0);
	return !*end;
}

static bool is_mask(const char *event, const char *word)
{
	const struct pmcshim_native *natives, *native;
	int n = pmcshim_natives(&natives, pmcshim_machine_host(), NULL);

	native = n > 0 ? pmcshim_native_find(natives, n, event) : NULL;
	return native && pmcshim_mask_find(native, word);
}

/* Returns false for a qualifier that belongs in pmcshim's spelling. */
static bool take_qualifier(struct parser *parser, const char *key, bool bare,
			   unsigned long long value)
{
	struct papi_qualifiers *qualifiers = &parser->out->qualifiers;
	const int domain = same(key, "u") ? PAPI_DOM_USER : PAPI_DOM_KERNEL;

	if (pmcshim_among(key, "u k")) {
		if (bare)
			parser->bare_domains |= domain;
		else
			*(value ? &qualifiers->domains_on : &qualifiers->domains_off) |= domain;
	} else if (same(key, "cpu")) {
		qualifiers->has_cpu = true;
		qualifiers->cpu = value < INT_MAX ? (int)value : INT_MAX;
	} else if (same(key, "mh")) {
		parser->host |= value;
	} else if (same(key, "mg")) {
		parser->guest |= value;
	} else {
		return pmcshim_among(key, IGNORED);
	}
	return true;
}

/* A word that libpfm4 would not take stays as it is, for pmcshim to read or to refuse. */
static void add_word(struct parser *parser, char separator, char *word)
{
	const char *key = strsep(&word, "=");
	unsigned long long value;

	/* L2_LINES_IN has masks called E and I. */
	if (!word && pmcshim_among(key, "e i") && is_mask(parser->name, key))
		append(parser->out->event, ".%s", key);
	else if (same(parser->name, "GENERIC_EVENT") || !read_value(key, word, &value))
		append(parser->out->event, "%c%s%s%s", separator, key, word ? "=" : "", word ?: "");
	else if (!take_qualifier(parser, key, !word, value))
		append(parser->out->event, ":%s=%llu", key, value);
}

/* What perf's stall events are is the kernel's choice, which it publishes as terms. */
static bool find_stall_terms(const char *name, char *terms, size_t size)
{
	if (pmcshim_among(name, "stalled-cycles-frontend idle-cycles-frontend PERF_COUNT_HW_STALLED_CYCLES_FRONTEND"))
		return !pmcshim_sysfs_text(PMCSHIM_SYSFS_PMUS "/cpu/events/stalled-cycles-frontend",
					   terms, size);
	return pmcshim_among(name, "stalled-cycles-backend idle-cycles-backend PERF_COUNT_HW_STALLED_CYCLES_BACKEND") &&
	       !pmcshim_sysfs_text(PMCSHIM_SYSFS_PMUS "/cpu/events/stalled-cycles-backend", terms,
				   size);
}

static int finish(struct parser *parser)
{
	struct papi_qualifiers *qualifiers = &parser->out->qualifiers;

	if (parser->guest && !parser->host)
		return pmcshim_fail(parser->err, -EOPNOTSUPP,
				    "'%s': pmcshim does not tell guest from host; use perf for that",
				    quote(parser->text));
	if (papi_qualifiers_name_modes(qualifiers))
		qualifiers->domains_on |= parser->bare_domains;
	else
		append(parser->out->event, "%s%s", parser->bare_domains & PAPI_DOM_USER ? ":u" : "",
		       parser->bare_domains & PAPI_DOM_KERNEL ? ":k" : "");
	if (qualifiers->domains_on & qualifiers->domains_off)
		return pmcshim_fail(parser->err, -EINVAL, "'%s': a mode is both on and off; keep one",
				    quote(parser->text));
	if (strlen(parser->out->event) == sizeof(parser->out->event) - 1)
		return pmcshim_fail(parser->err, -ENOENT, "'%s' is too long for an event's name",
				    quote(parser->text));
	return 0;
}

int papi_spelling_parse(struct papi_spelling *spelling, const char *text, struct pmcshim_error *err)
{
	struct parser parser = { .out = spelling, .text = text, .err = err };
	char copy[PAPI_HUGE_STR_LEN], terms[128], *rest, *name;
	const char *next;

	*spelling = (struct papi_spelling){};
	if (strnlen(text, sizeof(copy)) == sizeof(copy))
		return pmcshim_fail(err, -ENOENT, "an event's name has at most %zu bytes",
				    sizeof(copy) - 1);
	text = pmcshim_after(text, "perf_event:::") ?: text;
	if (pmcshim_after(text, "perf_raw::r"))
		text += strlen("perf_raw::");
	/* Slashes are perf's syntax, and three colons another component's. */
	if (strchr(text, '/') || strstr(text, ":::")) {
		append(spelling->event, "%s", text);
		return finish(&parser);
	}

	memcpy(copy, text, strlen(text) + 1);
	rest = strstr(copy, "::");
	rest = rest ? rest + strlen("::") : copy;
	name = strsep(&rest, ":.");
	parser.name = name;
	if (find_stall_terms(name, terms, sizeof(terms)))
		append(spelling->event, "cpu/%s/", terms);
	else
		append(spelling->event, "%s", copy);
	while (rest) {
		/* strsep() has overwritten the separator in the copy. */
		next = text + (rest - copy);
		add_word(&parser, next[-1], strsep(&rest, ":."));
	}
	return finish(&parser);
}

void papi_qualifiers_print(char *buffer, size_t size, const struct papi_qualifiers *qualifiers)
{
	const int named = qualifiers->domains_on | qualifiers->domains_off;

	if (named & PAPI_DOM_USER)
		pmcshim_append(buffer, size, ":u=%d", !!(qualifiers->domains_on & PAPI_DOM_USER));
	if (named & PAPI_DOM_KERNEL)
		pmcshim_append(buffer, size, ":k=%d", !!(qualifiers->domains_on & PAPI_DOM_KERNEL));
	if (qualifiers->has_cpu)
		pmcshim_append(buffer, size, ":cpu=%d", qualifiers->cpu);
}

const char *papi_qualifiers_modes(const struct papi_qualifiers *qualifiers, int domain)
{
	static const char *const modifiers[] = {
		[0] = ":u=0:k=0",
		[PAPI_DOM_USER] = ":u:k=0",
		[PAPI_DOM_KERNEL] = ":u=0:k",
		[PAPI_DOM_USER | PAPI_DOM_KERNEL] = ":u:k",
	};

	if (domain == PAPI_DOM_USER && !papi_qualifiers_name_modes(qualifiers))
		return "";
	return modifiers[papi_qualifiers_domain(qualifiers, domain)];
}
