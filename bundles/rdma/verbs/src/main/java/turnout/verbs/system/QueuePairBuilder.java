package turnout.verbs.system;

import java.io.IOException;
import turnout.verbs.CompletionQueue;
import turnout.verbs.QueuePair;
import turnout.verbs.system.Abi.QpInit;

/** Collects the attributes of a queue pair of any type, and creates it. */
final class QueuePairBuilder {
  /** Devices do not report their inline limit, so these sizes are tried in order. */
  private static final int[] INLINE_SIZES = {256, 96, 64, 0};

  final SystemPort port;
  final int type;
  long sharedQueue;
  int queueKey;
  long domain;
  int receives;
  int maxInlineBytes;
  private long completions;
  private int sendDepth;

  QueuePairBuilder(SystemPort port, int type) {
    this.port = port;
    this.type = type;
  }

  QueuePairBuilder sends(CompletionQueue completions, int sendDepth) {
    this.completions = ((SystemCompletionQueue) completions).pointer;
    this.sendDepth = sendDepth;
    return this;
  }

  QueuePair build() throws IOException {
    SystemQueuePair queuePair = new SystemQueuePair(this, createWithMaxInline(0));
    try {
      queuePair.transitions.initialize();
      return queuePair;
    } catch (IOException e) {
      queuePair.close();
      throw e;
    }
  }

  private long createWithMaxInline(int attempt) throws IOException {
    maxInlineBytes = sendDepth == 0 ? 0 : INLINE_SIZES[attempt];
    Device device = port.device;
    try (NativeArguments arguments = new NativeArguments()) {
      long attr =
          arguments.allocateZeroed(QpInit.BYTES); // ibv_qp_init_attr is a prefix of this struct
      QpInit.QP_TYPE.set(attr, type);
      QpInit.SEND_CQ.set(attr, completions);
      QpInit.MAX_SEND_WR.set(attr, sendDepth);
      QpInit.MAX_SEND_SGE.set(attr, Math.min(sendDepth, 1));
      QpInit.MAX_INLINE_DATA.set(attr, maxInlineBytes);
      if (type == Abi.IBV_QPT_XRC_RECV) {
        QpInit.COMP_MASK.set(attr, Abi.IBV_QP_INIT_ATTR_XRCD);
        QpInit.XRCD.set(attr, domain);
        return device.createExtended(Abi.Extended.CREATE_QP_EX, attr);
      }
      if (type != Abi.IBV_QPT_XRC_SEND) {
        QpInit.RECV_CQ.set(attr, completions);
        QpInit.SRQ.set(attr, sharedQueue);
        QpInit.MAX_RECV_WR.set(attr, receives);
        QpInit.MAX_RECV_SGE.set(attr, Math.min(receives, 1));
      }
      return device.verbs.callForPointer("ibv_create_qp", device.protectionDomain, attr);
    } catch (IOException e) {
      if (maxInlineBytes == 0) {
        throw e;
      }
      return createWithMaxInline(attempt + 1);
    }
  }
}
