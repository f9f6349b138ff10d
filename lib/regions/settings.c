// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <pmcshim-events.h>

#include "base/error.h"
#include "regions/settings.h"

int (*pmcshim_region_configure)(struct pmcshim_region_settings *settings,
				struct pmcshim_error *err) = pmcshim_settings_read;

int pmcshim_settings_switch(const char *variable, bool *on, struct pmcshim_error *err)
{
	const char *text = secure_getenv(variable) ?: "";

	*on = !strcmp(text, "1");
	if (*on || !*text || !strcmp(text, "0"))
		return 0;
	return pmcshim_fail(err, -EINVAL, "%s is '%.40s': set it to 0 or 1", variable, text);
}

int pmcshim_settings_read(struct pmcshim_region_settings *settings, struct pmcshim_error *err)
{
	const char *text = secure_getenv("PMCSHIM_EVENTS");
	bool multiplex;

	settings->variable = "PMCSHIM_EVENTS";
	settings->to_multiplex = "set PMCSHIM_MULTIPLEX=1";
	if (pmcshim_settings_switch("PMCSHIM_MULTIPLEX", &multiplex, err))
		return -EINVAL;
	if (multiplex)
		settings->flags |= PMCSHIM_OPEN_MULTIPLEX;
	if (text && *text == '@')
		return pmcshim_events_from_file(&settings->events, text + 1, err);
	settings->defaults = !text || !*text;
	settings->events = strdup(settings->defaults ? PMCSHIM_DEFAULT_EVENTS : text);
	return settings->events ? 0 : pmcshim_fail(err, -ENOMEM, "out of memory");
}
