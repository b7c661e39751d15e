package turnout.verbs.system;

import static turnout.verbs.system.Abi.IBV_QP_ACCESS_FLAGS;
import static turnout.verbs.system.Abi.IBV_QP_AV;
import static turnout.verbs.system.Abi.IBV_QP_DEST_QPN;
import static turnout.verbs.system.Abi.IBV_QP_MAX_DEST_RD_ATOMIC;
import static turnout.verbs.system.Abi.IBV_QP_MAX_QP_RD_ATOMIC;
import static turnout.verbs.system.Abi.IBV_QP_MIN_RNR_TIMER;
import static turnout.verbs.system.Abi.IBV_QP_PATH_MTU;
import static turnout.verbs.system.Abi.IBV_QP_PKEY_INDEX;
import static turnout.verbs.system.Abi.IBV_QP_PORT;
import static turnout.verbs.system.Abi.IBV_QP_QKEY;
import static turnout.verbs.system.Abi.IBV_QP_RETRY_CNT;
import static turnout.verbs.system.Abi.IBV_QP_RNR_RETRY;
import static turnout.verbs.system.Abi.IBV_QP_RQ_PSN;
import static turnout.verbs.system.Abi.IBV_QP_SQ_PSN;
import static turnout.verbs.system.Abi.IBV_QP_STATE;
import static turnout.verbs.system.Abi.IBV_QP_TIMEOUT;

import java.io.IOException;
import java.util.List;
import turnout.verbs.PortAddress;
import turnout.verbs.system.Abi.QpAttr;

/** Performs a queue pair's state transitions with exactly the attributes its type requires. */
record QueuePairTransitions(QueuePairBuilder builder, long pointer) {
  /** The maximum retry count. For receiver-not-ready (RNR) retries it means unlimited. */
  static final int MAX_RETRIES = 7;

  /** 4.096 us times 2 to this power: about one second until a lost packet is retransmitted. */
  private static final int ACK_TIMEOUT = 18;

  /** The code for 0.64 ms, the sender's delay when the receiver has no buffer. */
  private static final int RNR_TIMER = 12;

  /** Moves to INIT, which allows posting receives. A datagram queue pair continues to RTS. */
  void initialize() throws IOException {
    try (NativeArguments arguments = new NativeArguments()) {
      long attr = arguments.allocateZeroed(QpAttr.BYTES);
      QpAttr.PORT_NUM.set(attr, builder.port.number);
      QpAttr.QKEY.set(attr, builder.queueKey);
      int portMask = IBV_QP_PORT | (builder.port.device.isIwarp ? 0 : IBV_QP_PKEY_INDEX);
      if (builder.type == Abi.IBV_QPT_UD) {
        moveToState(attr, Abi.IBV_QPS_INIT, portMask | IBV_QP_QKEY);
        moveToState(attr, Abi.IBV_QPS_RTR, 0);
        moveToState(attr, Abi.IBV_QPS_RTS, IBV_QP_SQ_PSN);
      } else {
        QpAttr.QP_ACCESS_FLAGS.set(attr, SystemPort.FULL_ACCESS);
        moveToState(attr, Abi.IBV_QPS_INIT, portMask | IBV_QP_ACCESS_FLAGS);
      }
    }
  }

  void connect(PortAddress remote, int remoteNumber, int remotePsn, int localPsn)
      throws IOException {
    PortAddress local = builder.port.getAddress();
    int maxOutstandingReads = Math.min(local.maxOutstandingReads(), remote.maxOutstandingReads());
    int receiveMask = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    if (builder.type != Abi.IBV_QPT_XRC_SEND) {
      receiveMask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    }
    int sendMask = IBV_QP_TIMEOUT | IBV_QP_SQ_PSN;
    if (builder.type != Abi.IBV_QPT_XRC_RECV) {
      sendMask |= IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    }
    try (NativeArguments arguments = new NativeArguments()) {
      long attr = arguments.allocateZeroed(QpAttr.BYTES);
      SystemPort port = builder.port;
      port.getAttributes().fillPath(QpAttr.AH_ATTR.getAddress(attr), port.number, remote);
      int mtu = Math.min(local.mtu(), remote.mtu());
      QpAttr.PATH_MTU.set(attr, Integer.numberOfTrailingZeros(mtu / 128));
      QpAttr.DEST_QP_NUM.set(attr, remoteNumber);
      QpAttr.RQ_PSN.set(attr, remotePsn);
      QpAttr.SQ_PSN.set(attr, localPsn);
      QpAttr.MAX_DEST_RD_ATOMIC.set(attr, maxOutstandingReads);
      QpAttr.MAX_RD_ATOMIC.set(attr, maxOutstandingReads);
      QpAttr.RETRY_CNT.set(attr, MAX_RETRIES);
      QpAttr.RNR_RETRY.set(attr, MAX_RETRIES);
      moveToState(attr, Abi.IBV_QPS_RTR, receiveMask);
      moveToState(attr, Abi.IBV_QPS_RTS, sendMask);
    }
  }

  /** Moves to {@code state} with the attributes that librdmacm has computed. */
  void moveWithCmAttributes(NativeLibrary cm, long id, int state) throws IOException {
    try (NativeArguments arguments = new NativeArguments()) {
      long attr = arguments.allocateZeroed(QpAttr.BYTES);
      long mask = arguments.allocateZeroed(Integer.BYTES);
      QpAttr.QP_STATE.set(attr, state);
      cm.callChecked("rdma_init_qp_attr", id, attr, mask);
      // A listener receives the read depths that the initiator requested, which may exceed its
      // device's.
      for (StructField readDepth : List.of(QpAttr.MAX_RD_ATOMIC, QpAttr.MAX_DEST_RD_ATOMIC)) {
        readDepth.set(attr, Math.min(readDepth.get(attr), builder.port.device.maxOutstandingReads));
      }
      modifyQueuePair(attr, StructField.readInt(mask));
    }
  }

  void stop() {
    try (NativeArguments arguments = new NativeArguments()) {
      long attr = arguments.allocateZeroed(QpAttr.BYTES);
      QpAttr.QP_STATE.set(attr, Abi.IBV_QPS_ERR);
      builder.port.device.verbs.call("ibv_modify_qp", pointer, attr, IBV_QP_STATE);
    }
  }

  private void moveToState(long attr, int state, int mask) throws IOException {
    QpAttr.QP_STATE.set(attr, state);
    modifyQueuePair(attr, IBV_QP_STATE | mask);
  }

  /** Overrides the timers for every CPC, since librdmacm's RNR delay is 655 ms. */
  private void modifyQueuePair(long attr, int mask) throws IOException {
    QpAttr.TIMEOUT.set(attr, ACK_TIMEOUT);
    QpAttr.MIN_RNR_TIMER.set(attr, RNR_TIMER);
    builder.port.device.verbs.callChecked("ibv_modify_qp", pointer, attr, mask);
  }
}
