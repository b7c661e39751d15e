package turnout.engine;

import static turnout.engine.CollectiveArgument.IN_PLACE;

import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.coll.CollectiveBuffer;
import turnout.coll.CollectiveType;
import turnout.coll.Collectives;
import turnout.data.Datatype;
import turnout.data.Op;
import turnout.progress.Progress;

/**
 * Runs the collectives of one communicator. {@link CollectiveType} lists the arguments of each; for
 * a null buffer there, pass {@link CollectiveArgument#IN_PLACE}. Collectives without an op or a
 * root ignore that argument.
 */
public final class CollectiveCalls {
  private final Communicator communicator;
  private final Collectives collectives;
  private final Progress progress;
  private final BufferCache buffers;
  private final boolean inter;
  private final int rootArgument;

  // Guarded by the lock. Collectives copies what it needs before it releases the lock.
  private final CollectiveBuffer sendBlocks = new CollectiveBuffer();
  private final CollectiveBuffer receiveBlocks = new CollectiveBuffer();
  private int sourceCount;
  private int destinationCount;
  private boolean acceptsShortBcast;

  CollectiveCalls(Communicator communicator, Collectives collectives) {
    this.communicator = communicator;
    this.collectives = collectives;
    progress = communicator.progress();
    buffers = communicator.engine().buffers();
    inter = communicator.isInter();
    rootArgument = inter ? Communicator.ROOT : communicator.rank();
  }

  /** Runs a collective whose blocks have equal counts. Allocates nothing for most buffers. */
  @SuppressWarnings("NullAway") // findOrigin rejects null types.
  public void run(
      CollectiveType kind,
      @Nullable Object send,
      int sendOffset,
      int sendCount,
      @Nullable Datatype sendType,
      @Nullable Object receive,
      int receiveOffset,
      int receiveCount,
      @Nullable Datatype receiveType,
      @Nullable Op op,
      int root) {
    progress.lock();
    try {
      BufferDescriptor from =
          send != IN_PLACE && isSender(kind, root) ? buffers.find(send).extendFor(sendType) : null;
      BufferDescriptor to =
          receive != IN_PLACE && isReceiver(kind, root)
              ? buffers.find(receive).extendFor(receiveType)
              : null;
      if (isUsable(from, op) && isUsable(to, op)) {
        CollectiveBuffer out = null;
        CollectiveBuffer in = null;
        if (from != null) {
          long origin = from.findOrigin(sendOffset, sendCount, sendType, false);
          out =
              sendBlocks.set(from.getView(), origin, sendCount, sendType).setOrder(from.getOrder());
        }
        if (to != null) {
          long origin =
              to.findOrigin(receiveOffset, receiveCount, receiveType, isWriting(kind, root));
          in =
              receiveBlocks
                  .set(to.getView(), origin, receiveCount, receiveType)
                  .setOrder(to.getOrder());
        }
        runInPlace(kind, from, out, to, in, op, root);
        return;
      }
    } finally {
      clearAndUnlock();
    }
    CollectiveArgument out = CollectiveArgument.of(send, sendOffset, sendCount, sendType);
    CollectiveArgument in =
        CollectiveArgument.of(receive, receiveOffset, receiveCount, receiveType);
    start(kind, out, in, op, root).await();
  }

  public void run(
      CollectiveType kind,
      CollectiveArgument send,
      CollectiveArgument receive,
      @Nullable Op op,
      int root) {
    progress.lock();
    try {
      BufferDescriptor from =
          send.buffer() != IN_PLACE && isSender(kind, root) ? send.findMemory(buffers) : null;
      BufferDescriptor to =
          receive.buffer() != IN_PLACE && isReceiver(kind, root)
              ? receive.findMemory(buffers)
              : null;
      if (isUsable(from, op) && isUsable(to, op)) {
        CollectiveBuffer out = from == null ? null : send.wrap(sendBlocks, from, false);
        CollectiveBuffer in =
            to == null ? null : receive.wrap(receiveBlocks, to, isWriting(kind, root));
        runInPlace(kind, from, out, to, in, op, root);
        return;
      }
    } finally {
      clearAndUnlock();
    }
    start(kind, send, receive, op, root).await();
  }

  public Request start(
      CollectiveType kind,
      CollectiveArgument send,
      CollectiveArgument receive,
      @Nullable Op op,
      int root) {
    progress.lock();
    try {
      boolean sending = send.buffer() != IN_PLACE && isSender(kind, root);
      boolean receiving = receive.buffer() != IN_PLACE && isReceiver(kind, root);
      LongConsumer epilogue = null;
      if (sending) {
        bindBuffer(sendBlocks, send, countSendBlocks(kind), false);
      }
      if (receiving) {
        int blocks = countReceiveBlocks(kind, sending);
        epilogue = bindBuffer(receiveBlocks, receive, blocks, isWriting(kind, root));
      }
      checkOp(kind, op);
      turnout.progress.Request operation =
          collectives.start(
              kind, sending ? sendBlocks : null, receiving ? receiveBlocks : null, op, root);
      return new Request(communicator, operation, Request.Kind.SEND, epilogue);
    } finally {
      clearAndUnlock();
    }
  }

  public void barrier() {
    progress.lock();
    try {
      collectives.run(CollectiveType.BARRIER, null, null, null, 0);
    } finally {
      progress.unlock();
    }
  }

  /** See {@link Collectives#acceptShortBcast}. Only the first call has a cost. */
  public void acceptShortBcast() {
    if (!acceptsShortBcast) {
      progress.runLocked(collectives::acceptShortBcast);
      acceptsShortBcast = true;
    }
  }

  /** Whether the argument {@code root} denotes this rank. */
  public boolean isRoot(int root) {
    return root == rootArgument;
  }

  /** Checks that {@code counts} has an entry for each rank, and returns this rank's. */
  public int getLocalCount(int[] counts) {
    if (Errors.requireArray(counts, "counts").length < communicator.size()) {
      throw Errors.of(
          ErrorClass.ARG,
          "There are %d counts for %d ranks. Give one for each.",
          counts.length,
          communicator.size());
    }
    return counts[communicator.rank()];
  }

  /** Needs the lock. */
  void setNeighbors(int[] sources, int[] destinations, boolean cartesian) {
    sourceCount = sources.length;
    destinationCount = destinations.length;
    collectives.setNeighbors(sources, destinations, cartesian);
  }

  /** Whether the send buffer is significant on this rank. */
  boolean isSender(CollectiveType kind, int root) {
    if (kind == CollectiveType.SCATTER || kind == CollectiveType.SCATTERV) {
      return root == rootArgument;
    }
    return kind != CollectiveType.BCAST && !(inter && root < 0 && kind.isRooted());
  }

  /** Whether the receive buffer is significant on this rank. */
  boolean isReceiver(CollectiveType kind, int root) {
    if (!kind.isRooted()) {
      return true;
    } else if (kind == CollectiveType.BCAST) {
      return !inter || root != Communicator.PROC_NULL;
    } else if (kind == CollectiveType.SCATTER || kind == CollectiveType.SCATTERV) {
      return !inter || root >= 0;
    }
    return root == rootArgument;
  }

  private boolean isWriting(CollectiveType kind, int root) {
    return kind != CollectiveType.BCAST || root != rootArgument;
  }

  int countSendBlocks(CollectiveType kind) {
    return switch (kind) {
      case SCATTER, SCATTERV, ALLTOALL, ALLTOALLV -> communicator.peers().size();
      case REDUCE_SCATTER -> communicator.size();
      case NEIGHBOR_ALLTOALL -> destinationCount;
      default -> 1;
    };
  }

  int countReceiveBlocks(CollectiveType kind, boolean sending) {
    return switch (kind) {
      case GATHER, GATHERV, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV ->
          communicator.peers().size();
      case REDUCE_SCATTER -> sending ? 1 : communicator.size();
      case NEIGHBOR_ALLGATHER, NEIGHBOR_ALLTOALL -> sourceCount;
      default -> 1;
    };
  }

  private void runInPlace(
      CollectiveType kind,
      @Nullable BufferDescriptor from,
      @Nullable CollectiveBuffer out,
      @Nullable BufferDescriptor to,
      @Nullable CollectiveBuffer in,
      @Nullable Op op,
      int root) {
    checkOp(kind, op);
    try {
      collectives.run(kind, out, in, op, root);
    } catch (RuntimeException | Error e) {
      revokeView(from);
      revokeView(to);
      throw e;
    }
  }

  private @Nullable LongConsumer bindBuffer(
      CollectiveBuffer target, CollectiveArgument layout, int blocks, boolean writing) {
    BufferDescriptor memory = layout.findMemory(buffers);
    if (memory.isUsableInPlace(false)) {
      layout.wrap(target, memory, writing);
      return null;
    }
    target.setOrder(memory.getOrder());
    return BounceBuffers.copyBlocks(target, layout, blocks, memory, writing);
  }

  private void clearAndUnlock() {
    sendBlocks.clear();
    receiveBlocks.clear();
    progress.unlock();
  }

  private static void checkOp(CollectiveType kind, @Nullable Op op) {
    if (op == null && kind.isReduction()) {
      throw Errors.of(ErrorClass.OP, "The operation is null.");
    }
  }

  /** A user-defined operation runs on the waiting thread, and so could close confined memory. */
  private static boolean isUsable(@Nullable BufferDescriptor memory, @Nullable Op op) {
    return memory == null || memory.isUsableInPlace(op == null || op.isPredefined());
  }

  private static void revokeView(@Nullable BufferDescriptor memory) {
    if (memory != null) {
      memory.revokeView();
    }
  }
}
