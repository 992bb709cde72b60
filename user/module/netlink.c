// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <string.h>

#include "base/error.h"
#include "module/netlink.h"

/* Sixteen events with the longest names, and the largest CPU bitmap, with room to spare. */
#define REQUEST_BYTES 8192

struct session {
	struct exchange *exchange;
	int err; /* of exchange->take() */
};

static int take_reply(struct nl_msg *message, void *argument)
{
	struct nlattr *attributes[PMUBENCH_A_COUNT];
	struct session *session = argument;
	struct exchange *exchange = session->exchange;

	if (genlmsg_parse(nlmsg_hdr(message), 0, attributes, PMUBENCH_A_COUNT - 1, NULL))
		session->err = error_set(EBADMSG, "the module's reply is malformed");
	else if (exchange->take && !session->err)
		session->err = exchange->take(attributes, exchange->answer);
	return NL_OK;
}

/* libnl 3 does not parse extended acks. With NETLINK_CAP_ACK they follow the error directly. */
static int take_error(struct sockaddr_nl *peer UNUSED, struct nlmsgerr *error, void *argument)
{
	struct nlmsghdr *header = (struct nlmsghdr *)error - 1;
	struct nlattr *attributes[NLMSGERR_ATTR_MAX + 1];
	struct exchange *exchange = argument;

	exchange->refusal = error->error;
	if (!(header->nlmsg_flags & NLM_F_ACK_TLVS) ||
	    nlmsg_parse(header, sizeof(*error), attributes, NLMSGERR_ATTR_MAX, NULL))
		return NL_STOP;
	if (attributes[NLMSGERR_ATTR_MSG])
		nla_strlcpy(exchange->reason, attributes[NLMSGERR_ATTR_MSG],
			    sizeof(exchange->reason));
	nla_memcpy(&exchange->culprit, attributes[NLMSGERR_ATTR_COOKIE], sizeof(exchange->culprit));
	return NL_STOP;
}

/* A dump that fails part of the way says so in its last message. */
static int take_end(struct nl_msg *message, void *argument)
{
	struct exchange *exchange = argument;

	memcpy(&exchange->refusal, nlmsg_data(nlmsg_hdr(message)), sizeof(exchange->refusal));
	return NL_STOP;
}

static int failed(int nl_err)
{
	return error_set(EIO, "cannot talk to the module: %s", nl_geterror(nl_err));
}

/* Returns the family's id. */
static int connect_to_family(struct nl_sock *socket)
{
	int on = 1, result = genl_connect(socket);

	if (result)
		return failed(result);
	setsockopt(nl_socket_get_fd(socket), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(socket), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));

	result = genl_ctrl_resolve(socket, PMUBENCH_GENL_NAME);
	if (result == -NLE_OBJ_NOTFOUND)
		return error_set(
			ENOENT,
			"the module is not loaded: run 'sudo modprobe pmubench', or see 'pmubench-ctl doctor'");
	return result < 0 ? failed(result) : result;
}

static int receive(struct nl_sock *socket, struct exchange *exchange)
{
	struct session session = { .exchange = exchange };
	int nl_err;

	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, take_reply, &session);
	nl_socket_modify_cb(socket, NL_CB_FINISH, NL_CB_CUSTOM, take_end, exchange);
	nl_socket_modify_err_cb(socket, NL_CB_CUSTOM, take_error, exchange);
	/* One answer comes: the reply, the whole dump, the ack or an error. */
	nl_err = nl_recvmsgs_default(socket);

	if (exchange->refusal)
		return error_set(-exchange->refusal, "%s",
				 *exchange->reason ? exchange->reason :
						     strerror(-exchange->refusal));
	return nl_err < 0 ? failed(nl_err) : session.err;
}

static int converse(struct nl_sock *socket, struct nl_msg *request, struct exchange *exchange)
{
	int family = connect_to_family(socket), err = 0;

	if (family < 0)
		return family;
	if (!genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, exchange->flags,
			 exchange->command, PMUBENCH_ABI))
		return error_nomem();
	if (exchange->fill)
		err = exchange->fill(request, exchange->question);
	if (err)
		return err;
	err = nl_send_auto(socket, request);
	return err < 0 ? failed(err) : receive(socket, exchange);
}

int netlink_exchange(struct exchange *exchange)
{
	struct nl_msg *request = nlmsg_alloc_size(REQUEST_BYTES);
	struct nl_sock *socket = nl_socket_alloc();
	int err;

	exchange->culprit = (struct pmubench_culprit){ -1, -1, -1 };
	err = request && socket ? converse(socket, request, exchange) : error_nomem();
	nl_socket_free(socket);
	nlmsg_free(request);
	return err;
}
