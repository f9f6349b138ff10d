// SPDX-License-Identifier: MIT
/* Sets the rig's fault switches and shows its PMU registers, from inside the guest. */
#include "channel.h"

int main(int argc, char **argv)
{
	static struct rig_request request;
	static char command[sizeof(request.text)];
	size_t used = 0;

	for (int i = 1; i < argc && used < sizeof(command); i++)
		used += snprintf(command + used, sizeof(command) - used, i > 1 ? " %s" : "%s",
				 argv[i]);
	if (!rig_control(&request, command)) {
		fprintf(stderr, "rigctl: %s", request.text);
		return 1;
	}
	return fputs(request.text, stdout) < 0 || fflush(stdout);
}
