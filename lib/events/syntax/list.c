// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "events/syntax/list.h"
#include "events/syntax/text.h"

/* Commas and braces between slashes belong to the event, as does anything in quotes there. */
static char *item_end(char *text)
{
	char *end = strpbrk(text, ",{}/");

	while (end && *end == '/') {
		end = pmcshim_find_unquoted(end + 1, "/");
		end = end ? strpbrk(end + 1, ",{}/") : NULL;
	}
	return end ?: strchr(text, '\0');
}

/* Cut the next item off *@rest. Returns the character that ended it. */
static char cut_item(char **rest, char **item)
{
	char *end = item_end(*rest), ending = *end;

	*end = '\0';
	*item = pmcshim_trim(*rest);
	*rest = end + !!ending;
	return ending;
}

static int check_length(const char *text, struct pmcshim_error *err)
{
	if (strlen(text) <= PMCSHIM_MAX_SPELLING)
		return 0;
	return pmcshim_fail(err, -E2BIG, "'%s' is longer than the limit of %d bytes for one event; is a comma missing?",
			    quote(text), PMCSHIM_MAX_SPELLING);
}

static int add_item(struct pmcshim_list *list, const char *text, bool grouped,
		    struct pmcshim_error *err)
{
	if (!*text)
		return pmcshim_fail(err, -EINVAL, "event %u of the list is empty; remove the extra comma, or name an event from `pmcread list`",
				    list->n + 1);
	if (list->n == PMCSHIM_MAX_EVENTS)
		return pmcshim_fail(err, -E2BIG, "the list has more than the limit of %d events; count them in several runs",
				    PMCSHIM_MAX_EVENTS);
	list->items[list->n++] = (struct pmcshim_item){ text, "", grouped };
	return check_length(text, err);
}

/* From after the opening brace to the next comma outside. Returns that comma, 0 or an error. */
static int add_group(struct pmcshim_list *list, char **rest, struct pmcshim_error *err)
{
	unsigned int first = list->n;
	char ending, *text;
	int ret;

	do {
		ending = cut_item(rest, &text);
		if (ending == '{')
			return pmcshim_fail(err, -EINVAL, "groups cannot be nested; close the first with '}' before the next '{'");
		if (!ending)
			return pmcshim_fail(err, -EINVAL, "a group is not closed; add '}', and quote the list so that the shell leaves the braces alone");
		if (ending == '}' && !*text && list->n > first)
			break;
		ret = add_item(list, text, list->n > first, err);
		if (ret)
			return ret;
	} while (ending == ',');

	ending = cut_item(rest, &text);
	if ((ending && ending != ',') || (*text && (*text != ':' || !text[1])))
		return pmcshim_fail(err, -EINVAL, "only a modifier such as ':u', or a comma, may follow a group's '}'");
	while (first < list->n)
		list->items[first++].suffix = text + !!*text;
	return check_length(text, err) ?: ending;
}

static int split(struct pmcshim_list *list, struct pmcshim_error *err)
{
	char *rest = list->storage, *text;
	int ending;

	do {
		ending = (unsigned char)cut_item(&rest, &text);
		if (ending == '}')
			return pmcshim_fail(err, -EINVAL, "a '}' closes no group; remove it, or add the '{'");
		if (ending == '{' && *text)
			return pmcshim_fail(err, -EINVAL, "a comma is missing between '%s' and '{'",
					    quote(text));
		if (ending == '{')
			ending = add_group(list, &rest, err);
		else if (ending || *text)
			ending = add_item(list, text, false, err) ?: ending;
	} while (ending > 0);

	if (!ending && !list->n)
		return pmcshim_fail(err, -EINVAL, "the list names no event; `pmcread list` shows what can be counted");
	return ending;
}

int pmcshim_list_split(struct pmcshim_list **list, const char *text, struct pmcshim_error *err)
{
	size_t length = text ? strnlen(text, PMCSHIM_MAX_TEXT + 1) : 0;
	struct pmcshim_list *new;
	int ret;

	*list = NULL;
	if (length > PMCSHIM_MAX_TEXT)
		return pmcshim_fail(err, -E2BIG, "the event list is longer than the limit of %d bytes; count fewer events at once",
				    PMCSHIM_MAX_TEXT);
	new = calloc(1, sizeof(*new) + length + 1);
	if (!new)
		return pmcshim_no_memory(err);
	if (length)
		memcpy(new->storage, text, length);
	ret = split(new, err);
	if (ret)
		free(new);
	else
		*list = new;
	return ret;
}
