// SPDX-License-Identifier: MIT
/* The client of the module's generic netlink family. uapi/pmcshim.h describes the messages. */
#include <errno.h>
#include <fcntl.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <pmcshim-control.h>

#include "base/error.h"

/* The kernel fills at most this much in one round of a dump. */
#define BUFFER_SIZE	32768

struct pmcshim_control {
	struct mnl_socket *socket;
	uint16_t family;
	uint32_t group;
	uint32_t sequence;
	bool subscribed;
	struct pmcshim_control_pmu pmu;
	char buffer[BUFFER_SIZE] __attribute__((aligned(NLMSG_ALIGNTO)));
};

/* A run of attributes: those of a message, or of a nest. */
struct attrs {
	const char *start;
	const char *end;
};

/* What to do with the answers to one request, and how they ended. */
struct reply {
	void (*parse)(struct attrs message, struct reply *reply);
	union {
		void (*ruling)(const struct pmcshim_control_ruling *ruling, void *context);
		void (*set)(const struct pmcshim_control_set *set, void *context);
		void (*reg)(const struct pmcshim_control_register *reg, void *context);
		void (*notice)(const struct pmcshim_control_notice *notice, void *context);
	};
	void *context;
	struct pmcshim_refusal refusal;
	int code;
	char text[512];			/* of the extended ACK */
};

static struct attrs attrs_after(const struct nlmsghdr *nlh, size_t offset)
{
	return (struct attrs){ mnl_nlmsg_get_payload_offset(nlh, offset),
			       mnl_nlmsg_get_payload_tail(nlh) };
}

/* Move @rest past its next attribute of @type, and give that one's payload. */
static bool take_next(struct attrs *rest, uint16_t type, struct attrs *payload)
{
	while (mnl_attr_ok((const struct nlattr *)rest->start, (int)(rest->end - rest->start))) {
		const struct nlattr *attr = (const struct nlattr *)rest->start;

		rest->start = (const char *)mnl_attr_next(attr);
		if (mnl_attr_get_type(attr) != type)
			continue;
		payload->start = mnl_attr_get_payload(attr);
		payload->end = payload->start + mnl_attr_get_payload_len(attr);
		return true;
	}
	return false;
}

/* Copy what fits, and return its length: a later module's structs may be longer than ours. */
static size_t get_bytes(struct attrs attrs, uint16_t type, void *into, size_t size)
{
	struct attrs payload;

	if (!take_next(&attrs, type, &payload))
		return 0;
	if (size > (size_t)(payload.end - payload.start))
		size = payload.end - payload.start;
	memcpy(into, payload.start, size);
	return size;
}

/* Both leave their target alone if the attribute is absent. The string must start as zeros. */
#define get(attrs, type, field)		get_bytes(attrs, type, &(field), sizeof(field))
#define get_string(attrs, type, array)	get_bytes(attrs, type, array, sizeof(array) - 1)

/* An ACK, an error and the end of a dump all start with an errno. */
static int on_end(const struct nlmsghdr *nlh, void *data)
{
	size_t length = nlh->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	struct reply *reply = data;

	reply->code = -EBADMSG;
	if (mnl_nlmsg_get_payload_len(nlh) >= length) {
		memcpy(&reply->code, mnl_nlmsg_get_payload(nlh), sizeof(int));
		if (nlh->nlmsg_flags & NLM_F_ACK_TLVS)
			get_string(attrs_after(nlh, length), NLMSGERR_ATTR_MSG, reply->text);
	}
	return MNL_CB_STOP;
}

static int on_message(const struct nlmsghdr *nlh, void *data)
{
	struct reply *reply = data;

	reply->parse(attrs_after(nlh, GENL_HDRLEN), reply);
	return MNL_CB_OK;
}

static struct nlmsghdr *begin_request(struct pmcshim_control *control, uint8_t command,
				      uint16_t flags)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(control->buffer);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, sizeof(*genl));

	nlh->nlmsg_type = control->family;
	nlh->nlmsg_flags = NLM_F_REQUEST | flags;
	nlh->nlmsg_seq = ++control->sequence;
	genl->cmd = command;
	genl->version = PMCSHIM_GENL_VERSION;
	return nlh;
}

/* Send the request in the buffer, and parse the answers up to their end. */
static int send_request(struct pmcshim_control *control, const char *what, struct reply *reply,
			struct pmcshim_error *err)
{
	mnl_cb_t controls[] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	const struct nlmsghdr *nlh = (const struct nlmsghdr *)control->buffer;
	struct mnl_socket *socket = control->socket;
	ssize_t ret;

	if (control->subscribed)
		return pmcshim_fail(err, -EBUSY, "cannot %s on a connection that follows notices: open another",
				    what);
	ret = mnl_socket_sendto(socket, nlh, nlh->nlmsg_len);
	while (ret > 0) {
		ret = TEMP_FAILURE_RETRY(mnl_socket_recvfrom(socket, control->buffer, BUFFER_SIZE));
		if (ret > 0)
			ret = mnl_cb_run2(control->buffer, ret, control->sequence,
					  mnl_socket_get_portid(socket), on_message, reply, controls,
					  MNL_ARRAY_SIZE(controls));
	}
	if (ret < 0)
		reply->code = -errno;
	if (!reply->code)
		return 0;
	if (reply->text[0])
		return pmcshim_fail(err, reply->code, "%s", reply->text);
	if (reply->code == -EPERM || reply->code == -EACCES)
		return pmcshim_fail(err, reply->code, "no permission to %s: run as root, or with CAP_PERFMON",
				    what);
	return pmcshim_fail(err, reply->code, "cannot %s: %s", what, strerror(-reply->code));
}

static void parse_family(struct attrs message, struct reply *reply)
{
	struct pmcshim_control *control = reply->context;
	struct attrs groups, group;

	get(message, CTRL_ATTR_FAMILY_ID, control->family);
	if (!take_next(&message, CTRL_ATTR_MCAST_GROUPS, &groups))
		return;
	/* The entries of this nest are numbered from 1. */
	for (uint16_t i = 1; take_next(&groups, i, &group); i++) {
		char name[GENL_NAMSIZ] = "";

		get_string(group, CTRL_ATTR_MCAST_GRP_NAME, name);
		if (!strcmp(name, PMCSHIM_GENL_NOTICES))
			get(group, CTRL_ATTR_MCAST_GRP_ID, control->group);
	}
}

static int find_family(struct pmcshim_control *control, struct pmcshim_error *err)
{
	struct reply reply = { .parse = parse_family, .context = control };
	int ret;

	control->family = GENL_ID_CTRL;
	mnl_attr_put_strz(begin_request(control, CTRL_CMD_GETFAMILY, NLM_F_ACK),
			  CTRL_ATTR_FAMILY_NAME, PMCSHIM_GENL_NAME);
	ret = send_request(control, "find the module's netlink family", &reply, err);
	if (ret != -ENOENT)
		return ret;
	if (!access("/sys/module/pmcshim", F_OK))
		return pmcshim_fail(err, ret, "the pmcshim module does not answer in this network namespace: use the host's");
	return pmcshim_fail(err, ret, PMCSHIM_NOT_LOADED);
}

int pmcshim_control_open(struct pmcshim_control **result, struct pmcshim_error *err)
{
	struct pmcshim_control *control = calloc(1, sizeof(*control));
	int on = 1, ret;

	*result = NULL;
	if (!control)
		return pmcshim_fail(err, -ENOMEM, "out of memory");
	control->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	if (!control->socket || mnl_socket_bind(control->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(control->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(control->socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		ret = pmcshim_fail(err, -errno, "cannot open a netlink socket: %s",
				   strerror(errno));
	else
		ret = find_family(control, err);
	if (ret)
		pmcshim_control_close(control);
	else
		*result = control;
	return ret;
}

void pmcshim_control_close(struct pmcshim_control *control)
{
	if (control && control->socket)
		mnl_socket_close(control->socket);
	free(control);
}

static void parse_pmu(struct attrs message, struct reply *reply)
{
	struct pmcshim_control_pmu *pmu = reply->context;
	struct attrs nest;

	*pmu = (struct pmcshim_control_pmu){ .size = sizeof(*pmu) };
	get(message, PMCSHIM_A_ABI_VERSION, pmu->abi_version);
	get(message, PMCSHIM_A_FLAGS, pmu->flags);
	while (take_next(&message, PMCSHIM_A_CORE_TYPE, &nest)) {
		uint32_t type = 0;

		get(nest, PMCSHIM_A_INDEX, type);
		if (type >= PMCSHIM_MAX_CORE_TYPES)
			continue;
		get(nest, PMCSHIM_A_CORE, pmu->cores[type]);
		get(nest, PMCSHIM_A_CPUS, pmu->cpus[type]);
		if (pmu->nr_core_types <= type)
			pmu->nr_core_types = type + 1;
	}
}

int pmcshim_control_describe(struct pmcshim_control *control,
			     const struct pmcshim_control_pmu **pmu, struct pmcshim_error *err)
{
	struct reply reply = { .parse = parse_pmu, .context = &control->pmu };
	int ret;

	begin_request(control, PMCSHIM_CMD_GET_CAPS, NLM_F_ACK);
	ret = send_request(control, "get the PMU's description", &reply, err);
	*pmu = ret ? NULL : &control->pmu;
	return ret;
}

static void parse_rulings(struct attrs message, struct reply *reply)
{
	struct attrs nest;

	get(message, PMCSHIM_A_REFUSAL, reply->refusal);
	while (reply->ruling && take_next(&message, PMCSHIM_A_RULING, &nest)) {
		struct pmcshim_control_ruling ruling = { .size = sizeof(ruling), .counter = -1 };

		get(nest, PMCSHIM_A_INDEX, ruling.event);
		get(nest, PMCSHIM_A_CORE_INDEX, ruling.core_type);
		get(nest, PMCSHIM_A_VERDICT, ruling.verdict);
		get(nest, PMCSHIM_A_REASON, ruling.reason);
		get(nest, PMCSHIM_A_COUNTER, ruling.counter);
		reply->ruling(&ruling, reply->context);
	}
}

int pmcshim_control_validate(struct pmcshim_control *control, const struct pmcshim_event *events,
			     size_t n, unsigned int flags,
			     void (*fn)(const struct pmcshim_control_ruling *ruling, void *context),
			     void *context, struct pmcshim_error *err)
{
	struct reply reply = { .parse = parse_rulings, .ruling = fn, .context = context,
			       .refusal.event = -1 };
	struct nlmsghdr *nlh = begin_request(control, PMCSHIM_CMD_VALIDATE, NLM_F_ACK);
	int ret;

	if (n > PMCSHIM_MAX_EVENTS)
		return pmcshim_fail(err, -E2BIG, "a set holds at most %d events",
				    PMCSHIM_MAX_EVENTS);
	mnl_attr_put(nlh, PMCSHIM_A_EVENTS, n * sizeof(*events), events);
	mnl_attr_put_u32(nlh, PMCSHIM_A_FLAGS, flags);
	ret = send_request(control, "validate the events", &reply, err);
	if (ret && err) {
		err->reason = (int)reply.refusal.reason;
		err->event = reply.refusal.event;
	}
	return ret;
}

static void parse_set(struct attrs message, struct reply *reply)
{
	struct pmcshim_control_set set = { .size = sizeof(set) };

	get(message, PMCSHIM_A_SET_ID, set.id);
	get(message, PMCSHIM_A_UID, set.uid);
	get(message, PMCSHIM_A_PID, set.pid);
	get(message, PMCSHIM_A_SCOPE, set.scope);
	get(message, PMCSHIM_A_FLAGS, set.flags);
	get(message, PMCSHIM_A_TARGET, set.target);
	get(message, PMCSHIM_A_THREADS, set.threads);
	get(message, PMCSHIM_A_CPUS, set.cpus);
	set.nr_events = get(message, PMCSHIM_A_EVENTS, set.events) / sizeof(set.events[0]);
	reply->set(&set, reply->context);
}

int pmcshim_control_sets(struct pmcshim_control *control,
			 void (*fn)(const struct pmcshim_control_set *set, void *context),
			 void *context, struct pmcshim_error *err)
{
	struct reply reply = { .parse = parse_set, .set = fn, .context = context };

	begin_request(control, PMCSHIM_CMD_GET_SETS, NLM_F_DUMP);
	return send_request(control, "list the live sets", &reply, err);
}

static void parse_registers(struct attrs message, struct reply *reply)
{
	struct attrs rest = message, nest;

	while (take_next(&rest, PMCSHIM_A_REG, &nest)) {
		struct pmcshim_control_register reg = { .size = sizeof(reg) };

		get(message, PMCSHIM_A_CPU, reg.cpu);
		get(message, PMCSHIM_A_CORE_INDEX, reg.core_type);
		get(nest, PMCSHIM_A_MSR, reg.msr);
		get(nest, PMCSHIM_A_VALUE, reg.value);
		get_string(nest, PMCSHIM_A_NAME, reg.name);
		reply->reg(&reg, reply->context);
	}
}

int pmcshim_control_registers(struct pmcshim_control *control,
			      void (*fn)(const struct pmcshim_control_register *reg, void *context),
			      void *context, struct pmcshim_error *err)
{
	struct reply reply = { .parse = parse_registers, .reg = fn, .context = context };

	begin_request(control, PMCSHIM_CMD_GET_REGS, NLM_F_DUMP);
	return send_request(control, "read the PMU's registers", &reply, err);
}

int pmcshim_control_subscribe(struct pmcshim_control *control, struct pmcshim_error *err)
{
	int fd = mnl_socket_get_fd(control->socket);

	if (!control->group)
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "the module sends no notices on this kernel, which could not keep them from other users: update the kernel");
	control->subscribed = !mnl_socket_setsockopt(control->socket, NETLINK_ADD_MEMBERSHIP,
						     &control->group, sizeof(control->group)) &&
			      !fcntl(fd, F_SETFL, O_NONBLOCK);
	if (control->subscribed)
		return fd;
	if (errno == EPERM)
		return pmcshim_fail(err, -EPERM,
				    "no permission to follow the module's notices: run as root");
	return pmcshim_fail(err, -errno, "cannot follow the module's notices: %s",
			    strerror(errno));
}

static void parse_notice(struct attrs message, struct reply *reply)
{
	struct pmcshim_control_notice notice = { .size = sizeof(notice), .cpu = -1 };

	get(message, PMCSHIM_A_CPU, notice.cpu);
	if (get(message, PMCSHIM_A_NOTICE, notice.notice))
		reply->notice(&notice, reply->context);
}

/* Unloading the module ends the membership without a word, and a reload does not renew it. */
static bool is_member(const struct pmcshim_control *control)
{
	uint32_t groups[64] = {}, bit = control->group - 1;
	socklen_t size = sizeof(groups);

	return mnl_socket_getsockopt(control->socket, NETLINK_LIST_MEMBERSHIPS, groups, &size) ||
	       bit / 32 >= MNL_ARRAY_SIZE(groups) || groups[bit / 32] >> bit % 32 & 1;
}

int pmcshim_control_notices(struct pmcshim_control *control,
			    void (*fn)(const struct pmcshim_control_notice *notice, void *context),
			    void *context, struct pmcshim_error *err)
{
	struct reply reply = { .parse = parse_notice, .notice = fn, .context = context };
	ssize_t length;

	if (!control->subscribed)
		return pmcshim_fail(err, -EINVAL, "this connection follows no notices: call pmcshim_control_subscribe() first");
	do
		length = mnl_socket_recvfrom(control->socket, control->buffer, BUFFER_SIZE);
	while (length >= 0 && mnl_cb_run(control->buffer, length, 0, 0, on_message, &reply) >= 0);

	if (errno == ENOBUFS)
		return pmcshim_fail(err, -ENOBUFS, "notices came faster than they were read, and some were lost");
	if (errno != EAGAIN)
		return pmcshim_fail(err, -errno, "cannot receive a notice: %s", strerror(errno));
	if (!is_member(control))
		return pmcshim_fail(err, -ENOENT, "the pmcshim module was unloaded; load it and start again");
	return 0;
}
