package turnout.verbs.system;

import java.io.IOException;
import java.nio.file.Path;
import turnout.verbs.CompletionQueue;
import turnout.verbs.QueuePair;
import turnout.verbs.SharedReceiveQueue;
import turnout.verbs.XrcDomain;
import turnout.verbs.system.Abi.QpOpen;
import turnout.verbs.system.Abi.XrcdInit;

/** Wraps an ibv_xrcd. */
final class SystemXrcDomain implements XrcDomain {
  private final SystemPort port;
  private final Device device;
  private final long pointer;

  SystemXrcDomain(SystemPort port, Path file) throws IOException {
    this.port = port;
    device = port.device;
    try (NativeArguments arguments = new NativeArguments()) {
      long name = arguments.allocateCopy(file.toString());
      int descriptor = (int) device.verbs.call("open", name, Abi.O_RDONLY | Abi.O_CLOEXEC);
      if (descriptor < 0) {
        throw device.verbs.createException("opening " + file, -1);
      }
      try {
        long attr = arguments.allocateZeroed(XrcdInit.BYTES);
        XrcdInit.COMP_MASK.set(attr, Abi.IBV_XRCD_INIT_ATTR_FD | Abi.IBV_XRCD_INIT_ATTR_OFLAGS);
        XrcdInit.FD.set(attr, descriptor);
        XrcdInit.OFLAGS.set(attr, Abi.O_CREAT);
        pointer = device.createExtended(Abi.Extended.OPEN_XRCD, attr);
      } finally {
        device.verbs.call("close", descriptor); // the kernel holds the inode
      }
    }
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int capacity, CompletionQueue completions)
      throws IOException {
    return SystemSharedReceiveQueue.createXrc(
        device, capacity, pointer, ((SystemCompletionQueue) completions).pointer);
  }

  @Override
  public QueuePair createSender(CompletionQueue completions, int sendDepth) throws IOException {
    return new QueuePairBuilder(port, Abi.IBV_QPT_XRC_SEND).sends(completions, sendDepth).build();
  }

  @Override
  public QueuePair createTarget() throws IOException {
    var builder = new QueuePairBuilder(port, Abi.IBV_QPT_XRC_RECV);
    builder.domain = pointer;
    return builder.build();
  }

  @Override
  public QueuePair openTarget(int number) throws IOException {
    try (NativeArguments arguments = new NativeArguments()) {
      long attr = arguments.allocateZeroed(QpOpen.BYTES);
      QpOpen.COMP_MASK.set(
          attr, Abi.IBV_QP_OPEN_ATTR_NUM | Abi.IBV_QP_OPEN_ATTR_XRCD | Abi.IBV_QP_OPEN_ATTR_TYPE);
      QpOpen.QP_NUM.set(attr, number);
      QpOpen.XRCD.set(attr, pointer);
      QpOpen.QP_TYPE.set(attr, Abi.IBV_QPT_XRC_RECV);
      return new SystemQueuePair(
          new QueuePairBuilder(port, Abi.IBV_QPT_XRC_RECV),
          device.createExtended(Abi.Extended.OPEN_QP, attr));
    }
  }

  @Override
  public void close() {
    try {
      device.callExtended(Abi.Extended.CLOSE_XRCD, pointer, 0);
    } catch (IOException e) {
      throw new IllegalStateException(
          "The driver of %s has ibv_open_xrcd but no ibv_close_xrcd.".formatted(device.name), e);
    }
  }
}
