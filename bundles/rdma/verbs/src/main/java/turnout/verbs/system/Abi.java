package turnout.verbs.system;

/**
 * Defines the constants and struct layouts of the C headers, under their C names. {@code AbiTest}
 * checks each against the system's headers.
 */
final class Abi {
  static final int IBV_TRANSPORT_IB = 0;
  static final int IBV_TRANSPORT_IWARP = 1;
  static final int IBV_DEVICE_XRC = 1048576;
  static final int IBV_PORT_ACTIVE = 4;
  static final int IBV_LINK_LAYER_ETHERNET = 2;
  static final int IBV_QPF_GRH_REQUIRED = 1;
  static final int IBV_GID_TYPE_ROCE_V2 = 2;

  static final int IBV_EVENT_CQ_ERR = 0;
  static final int IBV_EVENT_QP_FATAL = 1;
  static final int IBV_EVENT_QP_REQ_ERR = 2;
  static final int IBV_EVENT_QP_ACCESS_ERR = 3;
  static final int IBV_EVENT_DEVICE_FATAL = 8;
  static final int IBV_EVENT_PORT_ERR = 10;
  static final int IBV_EVENT_SRQ_ERR = 14;
  static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;
  static final int IBV_EVENT_PORT_ACTIVE = 9;
  static final int IBV_EVENT_LID_CHANGE = 11;
  static final int IBV_EVENT_GID_CHANGE = 18;

  static final int IBV_ACCESS_LOCAL_WRITE = 1;
  static final int IBV_ACCESS_REMOTE_WRITE = 2;
  static final int IBV_ACCESS_REMOTE_READ = 4;

  static final int IBV_QPT_RC = 2;
  static final int IBV_QPT_UD = 4;
  static final int IBV_QPT_XRC_SEND = 9;
  static final int IBV_QPT_XRC_RECV = 10;
  static final int IBV_QPS_INIT = 1;
  static final int IBV_QPS_RTR = 2;
  static final int IBV_QPS_RTS = 3;
  static final int IBV_QPS_ERR = 6;

  static final int IBV_QP_STATE = 1;
  static final int IBV_QP_ACCESS_FLAGS = 8;
  static final int IBV_QP_PKEY_INDEX = 16;
  static final int IBV_QP_PORT = 32;
  static final int IBV_QP_QKEY = 64;
  static final int IBV_QP_AV = 128;
  static final int IBV_QP_PATH_MTU = 256;
  static final int IBV_QP_TIMEOUT = 512;
  static final int IBV_QP_RETRY_CNT = 1024;
  static final int IBV_QP_RNR_RETRY = 2048;
  static final int IBV_QP_RQ_PSN = 4096;
  static final int IBV_QP_MAX_QP_RD_ATOMIC = 8192;
  static final int IBV_QP_MIN_RNR_TIMER = 32768;
  static final int IBV_QP_SQ_PSN = 65536;
  static final int IBV_QP_MAX_DEST_RD_ATOMIC = 131072;
  static final int IBV_QP_DEST_QPN = 1048576;

  static final int IBV_QP_INIT_ATTR_XRCD = 2;
  static final int IBV_QP_OPEN_ATTR_NUM = 1;
  static final int IBV_QP_OPEN_ATTR_XRCD = 2;
  static final int IBV_QP_OPEN_ATTR_TYPE = 8;
  static final int IBV_XRCD_INIT_ATTR_FD = 1;
  static final int IBV_XRCD_INIT_ATTR_OFLAGS = 2;
  static final int IBV_SRQT_XRC = 1;
  static final int IBV_SRQ_INIT_ATTR_TYPE = 1;
  static final int IBV_SRQ_INIT_ATTR_PD = 2;
  static final int IBV_SRQ_INIT_ATTR_XRCD = 4;
  static final int IBV_SRQ_INIT_ATTR_CQ = 8;

  static final int IBV_WR_RDMA_WRITE = 0;
  static final int IBV_WR_SEND = 2;
  static final int IBV_WR_RDMA_READ = 4;
  static final int IBV_SEND_SIGNALED = 2;
  static final int IBV_SEND_INLINE = 8;
  static final int IBV_WC_SUCCESS = 0;

  static final int RDMA_PS_TCP = 262;
  static final int RDMA_PS_IB = 319;
  static final long RDMA_IB_PS_IB = 0x13F0000L;
  static final long RDMA_IB_IP_PS_MASK = 0xFFFFFFFFFFFF0000L;
  static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
  static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
  static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
  static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
  static final int RDMA_CM_EVENT_ESTABLISHED = 9;
  static final int RDMA_CM_EVENT_ADDR_CHANGE = 14;
  static final int RDMA_CM_EVENT_TIMEWAIT_EXIT = 15;

  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int AF_IB = 27;
  static final int F_SETFL = 4;
  static final int O_RDONLY = 0;
  static final int O_CREAT = 64;
  static final int O_NONBLOCK = 2048;
  static final int O_CLOEXEC = 524288;
  static final int ENOMEM = 12;
  static final int RLIMIT_MEMLOCK = 8;

  interface Device {
    String STRUCT = "ibv_device";
    StructField TRANSPORT_TYPE = new StructField("transport_type", 20, 4);
    StructField NAME = new StructField("name", 24, 64);
  }

  interface Context {
    String STRUCT = "ibv_context";
    StructField DEVICE = new StructField("device", 0, 8);
    StructField POLL_CQ = new StructField("ops.poll_cq", 96, 8);
    StructField POST_SRQ_RECV = new StructField("ops.post_srq_recv", 168, 8);
    StructField POST_SEND = new StructField("ops.post_send", 208, 8);
    StructField POST_RECV = new StructField("ops.post_recv", 216, 8);
    StructField ASYNC_FD = new StructField("async_fd", 268, 4);
  }

  interface Extended {
    String STRUCT = "verbs_context";
    StructField OPEN_QP = new StructField("open_qp", 256, 8);
    StructField CREATE_QP_EX = new StructField("create_qp_ex", 264, 8);
    StructField GET_SRQ_NUM = new StructField("get_srq_num", 272, 8);
    StructField CREATE_SRQ_EX = new StructField("create_srq_ex", 280, 8);
    StructField OPEN_XRCD = new StructField("open_xrcd", 288, 8);
    StructField CLOSE_XRCD = new StructField("close_xrcd", 296, 8);
    StructField CONTEXT = new StructField("context", 320, 0);
  }

  interface DeviceAttr {
    String STRUCT = "ibv_device_attr";
    int BYTES = 232;
    StructField MAX_QP_WR = new StructField("max_qp_wr", 112, 4);
    StructField DEVICE_CAP_FLAGS = new StructField("device_cap_flags", 116, 4);
    StructField MAX_CQE = new StructField("max_cqe", 132, 4);
    StructField MAX_QP_RD_ATOM = new StructField("max_qp_rd_atom", 144, 4);
    StructField MAX_QP_INIT_RD_ATOM = new StructField("max_qp_init_rd_atom", 156, 4);
    StructField MAX_SRQ_WR = new StructField("max_srq_wr", 216, 4);
    StructField PHYS_PORT_CNT = new StructField("phys_port_cnt", 227, 1);
  }

  interface PortAttr {
    String STRUCT = "ibv_port_attr";
    int BYTES = 52;
    StructField STATE = new StructField("state", 0, 4);
    StructField ACTIVE_MTU = new StructField("active_mtu", 8, 4);
    StructField GID_TBL_LEN = new StructField("gid_tbl_len", 12, 4);
    StructField MAX_MSG_SZ = new StructField("max_msg_sz", 20, 4);
    StructField LID = new StructField("lid", 34, 2);
    StructField ACTIVE_WIDTH = new StructField("active_width", 43, 1);
    StructField ACTIVE_SPEED = new StructField("active_speed", 44, 1);
    StructField LINK_LAYER = new StructField("link_layer", 46, 1);
    StructField FLAGS = new StructField("flags", 47, 1);
  }

  interface GidEntry {
    String STRUCT = "ibv_gid_entry";
    int BYTES = 32;
    StructField GID = new StructField("gid", 0, 16);
    StructField GID_TYPE = new StructField("gid_type", 24, 4);
    StructField NDEV_IFINDEX = new StructField("ndev_ifindex", 28, 4);
  }

  interface AsyncEvent {
    String STRUCT = "ibv_async_event";
    int BYTES = 16;
    StructField QP = new StructField("element.qp", 0, 8);
    StructField EVENT_TYPE = new StructField("event_type", 8, 4);
  }

  interface Mr {
    String STRUCT = "ibv_mr";
    StructField LKEY = new StructField("lkey", 36, 4);
    StructField RKEY = new StructField("rkey", 40, 4);
  }

  interface Wc {
    String STRUCT = "ibv_wc";
    int BYTES = 48;
    StructField WR_ID = new StructField("wr_id", 0, 8);
    StructField STATUS = new StructField("status", 8, 4);
    StructField BYTE_LEN = new StructField("byte_len", 20, 4);
    StructField QP_NUM = new StructField("qp_num", 28, 4);
  }

  interface AhAttr {
    String STRUCT = "ibv_ah_attr";
    int BYTES = 32;
    StructField DGID = new StructField("grh.dgid", 0, 16);
    StructField SGID_INDEX = new StructField("grh.sgid_index", 20, 1);
    StructField HOP_LIMIT = new StructField("grh.hop_limit", 21, 1);
    StructField DLID = new StructField("dlid", 24, 2);
    StructField IS_GLOBAL = new StructField("is_global", 29, 1);
    StructField PORT_NUM = new StructField("port_num", 30, 1);
  }

  interface XrcdInit {
    String STRUCT = "ibv_xrcd_init_attr";
    int BYTES = 12;
    StructField COMP_MASK = new StructField("comp_mask", 0, 4);
    StructField FD = new StructField("fd", 4, 4);
    StructField OFLAGS = new StructField("oflags", 8, 4);
  }

  interface SrqInit {
    String STRUCT = "ibv_srq_init_attr_ex";
    int BYTES = 64;
    StructField MAX_WR = new StructField("attr.max_wr", 8, 4);
    StructField MAX_SGE = new StructField("attr.max_sge", 12, 4);
    StructField COMP_MASK = new StructField("comp_mask", 20, 4);
    StructField SRQ_TYPE = new StructField("srq_type", 24, 4);
    StructField PD = new StructField("pd", 32, 8);
    StructField XRCD = new StructField("xrcd", 40, 8);
    StructField CQ = new StructField("cq", 48, 8);
  }

  interface QpInit {
    String STRUCT = "ibv_qp_init_attr_ex";
    int BYTES = 136;
    StructField SEND_CQ = new StructField("send_cq", 8, 8);
    StructField RECV_CQ = new StructField("recv_cq", 16, 8);
    StructField SRQ = new StructField("srq", 24, 8);
    StructField MAX_SEND_WR = new StructField("cap.max_send_wr", 32, 4);
    StructField MAX_RECV_WR = new StructField("cap.max_recv_wr", 36, 4);
    StructField MAX_SEND_SGE = new StructField("cap.max_send_sge", 40, 4);
    StructField MAX_RECV_SGE = new StructField("cap.max_recv_sge", 44, 4);
    StructField MAX_INLINE_DATA = new StructField("cap.max_inline_data", 48, 4);
    StructField QP_TYPE = new StructField("qp_type", 52, 4);
    StructField COMP_MASK = new StructField("comp_mask", 60, 4);
    StructField XRCD = new StructField("xrcd", 72, 8);
  }

  interface QpOpen {
    String STRUCT = "ibv_qp_open_attr";
    int BYTES = 32;
    StructField COMP_MASK = new StructField("comp_mask", 0, 4);
    StructField QP_NUM = new StructField("qp_num", 4, 4);
    StructField XRCD = new StructField("xrcd", 8, 8);
    StructField QP_TYPE = new StructField("qp_type", 24, 4);
  }

  interface Qp {
    String STRUCT = "ibv_qp";
    StructField QP_NUM = new StructField("qp_num", 52, 4);
  }

  interface QpAttr {
    String STRUCT = "ibv_qp_attr";
    int BYTES = 144;
    StructField QP_STATE = new StructField("qp_state", 0, 4);
    StructField PATH_MTU = new StructField("path_mtu", 8, 4);
    StructField QKEY = new StructField("qkey", 16, 4);
    StructField RQ_PSN = new StructField("rq_psn", 20, 4);
    StructField SQ_PSN = new StructField("sq_psn", 24, 4);
    StructField DEST_QP_NUM = new StructField("dest_qp_num", 28, 4);
    StructField QP_ACCESS_FLAGS = new StructField("qp_access_flags", 32, 4);
    StructField AH_ATTR = new StructField("ah_attr", 56, 32);
    StructField MAX_RD_ATOMIC = new StructField("max_rd_atomic", 126, 1);
    StructField MAX_DEST_RD_ATOMIC = new StructField("max_dest_rd_atomic", 127, 1);
    StructField MIN_RNR_TIMER = new StructField("min_rnr_timer", 128, 1);
    StructField PORT_NUM = new StructField("port_num", 129, 1);
    StructField TIMEOUT = new StructField("timeout", 130, 1);
    StructField RETRY_CNT = new StructField("retry_cnt", 131, 1);
    StructField RNR_RETRY = new StructField("rnr_retry", 132, 1);
  }

  interface Sge {
    String STRUCT = "ibv_sge";
    int BYTES = 16;
    StructField ADDR = new StructField("addr", 0, 8);
    StructField LENGTH = new StructField("length", 8, 4);
    StructField LKEY = new StructField("lkey", 12, 4);
  }

  interface SendWr {
    String STRUCT = "ibv_send_wr";
    int BYTES = 128;
    StructField WR_ID = new StructField("wr_id", 0, 8);
    StructField SG_LIST = new StructField("sg_list", 16, 8);
    StructField NUM_SGE = new StructField("num_sge", 24, 4);
    StructField OPCODE = new StructField("opcode", 28, 4);
    StructField SEND_FLAGS = new StructField("send_flags", 32, 4);
    StructField REMOTE_ADDR = new StructField("wr.rdma.remote_addr", 40, 8);
    StructField RKEY = new StructField("wr.rdma.rkey", 48, 4);
    StructField AH = new StructField("wr.ud.ah", 40, 8);
    StructField REMOTE_QPN = new StructField("wr.ud.remote_qpn", 48, 4);
    StructField REMOTE_QKEY = new StructField("wr.ud.remote_qkey", 52, 4);
    StructField REMOTE_SRQN = new StructField("qp_type.xrc.remote_srqn", 72, 4);
  }

  interface RecvWr {
    String STRUCT = "ibv_recv_wr";
    int BYTES = 32;
    StructField WR_ID = new StructField("wr_id", 0, 8);
    StructField NEXT = new StructField("next", 8, 8);
    StructField SG_LIST = new StructField("sg_list", 16, 8);
    StructField NUM_SGE = new StructField("num_sge", 24, 4);
  }

  interface CmChannel {
    String STRUCT = "rdma_event_channel";
    StructField FD = new StructField("fd", 0, 4);
  }

  interface CmId {
    String STRUCT = "rdma_cm_id";
    StructField VERBS = new StructField("verbs", 0, 8);
    StructField SRC_ADDR = new StructField("route.addr.src_addr", 32, 16);
  }

  interface CmParam {
    String STRUCT = "rdma_conn_param";
    int BYTES = 24;
    StructField PRIVATE_DATA = new StructField("private_data", 0, 8);
    StructField PRIVATE_DATA_LEN = new StructField("private_data_len", 8, 1);
    StructField RESPONDER_RESOURCES = new StructField("responder_resources", 9, 1);
    StructField INITIATOR_DEPTH = new StructField("initiator_depth", 10, 1);
    StructField RETRY_COUNT = new StructField("retry_count", 12, 1);
    StructField RNR_RETRY_COUNT = new StructField("rnr_retry_count", 13, 1);
    StructField SRQ = new StructField("srq", 14, 1);
    StructField QP_NUM = new StructField("qp_num", 16, 4);
  }

  interface CmEvent {
    String STRUCT = "rdma_cm_event";
    StructField ID = new StructField("id", 0, 8);
    StructField LISTEN_ID = new StructField("listen_id", 8, 8);
    StructField EVENT = new StructField("event", 16, 4);
    StructField STATUS = new StructField("status", 20, 4);
    StructField CONN = new StructField("param.conn", 24, 24);
  }

  interface SockaddrIn {
    String STRUCT = "sockaddr_in";
    StructField SIN_FAMILY = new StructField("sin_family", 0, 2);
    StructField SIN_ADDR = new StructField("sin_addr", 4, 4);
  }

  interface SockaddrIn6 {
    String STRUCT = "sockaddr_in6";
    StructField SIN6_ADDR = new StructField("sin6_addr", 8, 16);
    StructField SIN6_SCOPE_ID = new StructField("sin6_scope_id", 24, 4);
  }

  interface SockaddrIb {
    String STRUCT = "sockaddr_ib";
    int BYTES = 48;
    StructField SIB_PKEY = new StructField("sib_pkey", 2, 2);
    StructField SIB_ADDR = new StructField("sib_addr", 8, 16);
    StructField SIB_SID = new StructField("sib_sid", 24, 8);
    StructField SIB_SID_MASK = new StructField("sib_sid_mask", 32, 8);
  }

  interface Rlimit {
    String STRUCT = "rlimit";
    int BYTES = 16;
    StructField RLIM_CUR = new StructField("rlim_cur", 0, 8);
  }

  private Abi() {}
}
