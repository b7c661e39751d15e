package turnout.bml.r2;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import turnout.btl.Rdma;
import turnout.data.Data;

/**
 * Wraps a link's {@link Rdma} so that operations are declined once the link drains or fails, and
 * started ones always complete. It tracks those in flight, for which a drain waits.
 */
final class GuardedRdma implements Rdma {
  private final Connection connection;
  private final Rdma rdma;
  private final long threshold;
  private final boolean isCopiedByProcessor;
  private final boolean canExposeArrays;
  private final ArrayDeque<Operation> freeList = new ArrayDeque<>();
  private final Set<Operation> inFlight = Collections.newSetFromMap(new IdentityHashMap<>());

  GuardedRdma(Connection connection, Rdma rdma) {
    this.connection = connection;
    this.rdma = rdma;
    canExposeArrays = rdma.canExposeArrays();
    threshold = rdma.threshold();
    isCopiedByProcessor = rdma.isCopiedByProcessor();
  }

  boolean isIdle() {
    return inFlight.isEmpty();
  }

  /** Fails the operations in flight. Both ends have closed the link, so no late write can occur. */
  void failAll() {
    List.copyOf(inFlight).forEach(operation -> operation.complete(false));
  }

  @Override
  public long threshold() {
    return threshold;
  }

  @Override
  public boolean suitsMessage(Data data) {
    try {
      return connection.isOpen() && rdma.suitsMessage(data);
    } catch (RuntimeException | LinkageError e) {
      connection.fail(e);
      return false;
    }
  }

  @Override
  public boolean canExposeArrays() {
    return canExposeArrays;
  }

  @Override
  public boolean isCopiedByProcessor() {
    return isCopiedByProcessor;
  }

  @Override
  public long expose(Data data, boolean isWritable) {
    try {
      return connection.isOpen() ? rdma.expose(data, isWritable) : NO_KEY;
    } catch (RuntimeException | LinkageError e) {
      connection.fail(e);
      return NO_KEY;
    }
  }

  @Override
  public @Nullable MemorySegment mapped(long key, long address, long length) {
    try {
      return connection.isOpen() ? rdma.mapped(key, address, length) : null;
    } catch (RuntimeException | LinkageError e) {
      connection.fail(e);
      return null;
    }
  }

  @Override
  public void conceal(long key) {
    try {
      if (!connection.isLinkClosed()) {
        rdma.conceal(key);
      }
    } catch (RuntimeException | LinkageError e) {
      connection.fail(e);
    }
  }

  @Override
  public boolean get(
      long key, long address, Data local, long position, long length, Completion completion) {
    return startOperation(false, key, address, local, position, length, completion);
  }

  @Override
  public boolean put(
      long key, long address, Data local, long position, long length, Completion completion) {
    return startOperation(true, key, address, local, position, length, completion);
  }

  private boolean startOperation(
      boolean isPut,
      long key,
      long address,
      Data local,
      long position,
      long length,
      Completion completion) {
    if (!connection.isOpen()) {
      return false;
    }
    Operation operation = freeList.isEmpty() ? new Operation() : freeList.pop();
    operation.completion = completion;
    operation.isStarting = true;
    try {
      boolean started =
          isPut
              ? rdma.put(key, address, local, position, length, operation)
              : rdma.get(key, address, local, position, length, operation);
      if (!started) {
        operation.completion = null;
        freeList.push(operation);
        return false;
      }
    } catch (RuntimeException | LinkageError e) {
      connection.fail(e);
    }
    operation.isStarting = false;
    if (operation.isSynchronous) {
      operation.complete(operation.succeeded);
    } else {
      inFlight.add(operation);
      connection.expectReply();
    }
    return true;
  }

  private final class Operation implements Completion {
    @Nullable Completion completion;
    boolean isStarting;
    boolean isSynchronous;
    boolean succeeded;

    @Override
    public void finished(boolean succeeded) {
      if (isStarting) {
        isSynchronous = true;
        this.succeeded = succeeded;
      } else if (succeeded || !connection.isFailed()) {
        complete(succeeded);
        connection.onRdmaComplete();
      }
    }

    void complete(boolean succeeded) {
      Completion callback = completion;
      if (!isSynchronous) {
        inFlight.remove(this);
      }
      completion = null;
      isSynchronous = false;
      if (callback != null) {
        freeList.push(this);
        callback.finished(succeeded);
      }
    }
  }
}
