package turnout.engine;

import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.data.BasicType;
import turnout.data.Data;
import turnout.data.Datatype;
import turnout.data.Op;
import turnout.data.TypeSignature;
import turnout.data.TypeSignature.BufferOrder;
import turnout.osc.ExtentList;
import turnout.progress.Progress;

/**
 * Implements a window's one-sided operations. Each is fully checked before it starts, and completes
 * when its epoch is closed or flushed; until then its buffers are in use.
 */
public final class RmaOperations {
  /** The size of a bounce buffer. */
  private static final long BATCH_BYTES = 4 * WindowBounds.CHUNK_BYTES;

  private final Communicator communicator;
  private final Progress progress;
  private final BufferCache buffers;
  private final turnout.osc.Window window;
  private final Epochs epochs;
  private final WindowBounds bounds;

  /** Guarded by the lock. */
  private final Data contiguous = new Data();

  /** A buffer of this rank. */
  public record OriginBuffer(@Nullable Object buffer, int count, Datatype type) {}

  /** A range of a rank's window. {@code displacement} counts that rank's displacement units. */
  public record TargetBuffer(int rank, long displacement, int count, Datatype type) {}

  /** Starts an operation on a range of its packed bytes, which {@code runs} hold at the target. */
  private interface ChunkOperation {
    void start(long position, ExtentList runs);
  }

  RmaOperations(
      Communicator communicator, turnout.osc.Window window, Epochs epochs, WindowBounds bounds) {
    this.communicator = communicator;
    this.window = window;
    this.epochs = epochs;
    this.bounds = bounds;
    progress = communicator.progress();
    buffers = communicator.engine().buffers();
  }

  /** A put or a get. It allocates nothing if both sides have one contiguous type and count. */
  public void transfer(
      boolean isPut,
      @Nullable Object buffer,
      int count,
      Datatype type,
      int rank,
      long displacement,
      int targetCount,
      Datatype targetType) {
    progress.lock();
    try {
      boolean isSameLayout = type == targetType && count == targetCount && type.isContiguous();
      if (!epochs.checkEpoch(rank)
          || (isSameLayout && tryCopy(isPut, buffer, count, type, rank, displacement))) {
        return;
      }
      OriginBuffer local = new OriginBuffer(buffer, count, type);
      TargetBuffer remote = new TargetBuffer(rank, displacement, targetCount, targetType);
      transfer(isPut, local, remote);
    } finally {
      progress.unlock();
    }
  }

  /**
   * Combines the origin into the target, element by element and each atomically.
   *
   * @param origin ignored for {@link Op#NO_OP}
   * @param result receives the target's previous contents, unless null
   */
  public void accumulate(
      OriginBuffer origin, @Nullable OriginBuffer result, TargetBuffer target, Op op) {
    runInEpoch(
        target.rank(),
        () -> {
          BasicType element = checkAccumulate(op, target, op == Op.NO_OP ? null : origin, result);
          WindowOperand source = op == Op.NO_OP ? null : checkOrigin(origin, target);
          long bytes = source != null ? source.size() : result != null ? getSize(target) : 0;
          WindowOperand fetched = result == null ? null : checkResult(result, target, bytes);
          long offset = checkTarget(target, bytes, op, source, fetched);
          ChunkOperation operation =
              (position, runs) -> {
                Data in = source == null ? null : source.getSlice(position, runs.size());
                Data out = fetched == null ? null : fetched.getSlice(position, runs.size());
                window.accumulate(in, out, target.rank(), runs, element, op);
              };
          execute(source, fetched, target, offset, bytes, operation);
        });
  }

  /** Replaces one element if it equals {@code expected}, and fetches its previous value. */
  public void compareAndSwap(
      Object replacement, Object expected, Object result, Datatype type, int rank, long disp) {
    runInEpoch(
        rank,
        () -> {
          if (!type.isPredefined() || !type.isContiguous() || type.size() == 0) {
            throw Errors.of(
                ErrorClass.TYPE, "Compare-and-swap needs a basic type such as LONG, not %s.", type);
          }
          TargetBuffer target = new TargetBuffer(rank, disp, 1, type);
          long bytes = type.size();
          WindowOperand next = checkOrigin(new OriginBuffer(replacement, 1, type), target);
          WindowOperand compared = checkOrigin(new OriginBuffer(expected, 1, type), target);
          WindowOperand fetched = checkResult(new OriginBuffer(result, 1, type), target, bytes);
          long offset = checkTarget(target, bytes, Op.REPLACE, next, compared, fetched);
          compared.selectBatch(0, bytes);
          compared.packBatch();
          ChunkOperation operation =
              (_, runs) -> {
                Data in = next.getSlice(0, bytes);
                Data out = fetched.getSlice(0, bytes);
                window.compareAndSwap(in, compared.getSlice(0, bytes), out, rank, runs.offset(0));
              };
          execute(next, fetched, target, offset, bytes, operation);
        });
  }

  /** Returns a request for the local completion of the operations so far on {@code rank}. */
  public Request startLocalFlush(int rank) {
    progress.lock();
    try {
      if (!epochs.checkEpoch(rank)) {
        return Request.DONE;
      }
      turnout.progress.Request done = new turnout.progress.Request(progress);
      window.afterLocalCompletion(rank, done::complete);
      return Request.of(communicator, done, null);
    } finally {
      progress.unlock();
    }
  }

  private boolean tryCopy(
      boolean isPut, @Nullable Object buffer, int count, Datatype type, int rank, long disp) {
    BufferDescriptor memory = buffers.find(buffer);
    if (!memory.isUsableInPlace(false) || type.trueLb() != 0) {
      return false;
    }
    long bytes = memory.wrap(contiguous, 0, count, type, !isPut).size();
    boolean isSameOrder = contiguous.signature() == bounds.getOrder(rank).getSignature(type);
    long offset = bytes > 0 && isSameOrder ? bounds.findContiguousOffset(rank, disp, bytes) : -1;
    if (offset >= 0) {
      window.transfer(isPut, contiguous, rank, offset);
    }
    contiguous.clear();
    return offset >= 0;
  }

  private void transfer(boolean isPut, OriginBuffer local, TargetBuffer target) {
    WindowOperand operand =
        isPut ? checkOrigin(local, target) : checkResult(local, target, getSize(target));
    long bytes = isPut ? operand.size() : getSize(target);
    long offset = checkTarget(target, bytes, isPut ? Op.REPLACE : Op.NO_OP, operand);
    ChunkOperation operation =
        (position, runs) ->
            window.transfer(isPut, operand.getSlice(position, runs.size()), target.rank(), runs);
    execute(isPut ? operand : null, isPut ? null : operand, target, offset, bytes, operation);
  }

  private WindowOperand checkOrigin(OriginBuffer origin, TargetBuffer target) {
    WindowOperand operand = createOperand(origin, false);
    requireFit(target, operand.size(), getSize(target));
    return operand;
  }

  private WindowOperand checkResult(OriginBuffer result, TargetBuffer target, long bytes) {
    WindowOperand operand = createOperand(result, true);
    requireFit(target, bytes, operand.size());
    return operand;
  }

  private WindowOperand createOperand(OriginBuffer local, boolean isResult) {
    BufferDescriptor memory = buffers.find(local.buffer()).extendFor(local.type());
    return new WindowOperand(memory, local.count(), local.type(), isResult);
  }

  /**
   * Checks the range, datatype and byte order of the target's first {@code bytes}, and returns the
   * offset of its first item.
   */
  private long checkTarget(
      TargetBuffer target, long bytes, Op op, @Nullable WindowOperand... operands) {
    Datatype type = target.type();
    WindowBounds.Range range =
        bounds.checkRange(target.rank(), target.displacement(), target.count(), type, bytes);
    if (bytes == 0) {
      return range.offset();
    }
    BufferOrder order =
        range.hasOrder(BufferOrder.FOREIGN_BYTES)
            ? BufferOrder.FOREIGN_BYTES
            : bounds.getOrder(target.rank());
    int signature = TypeSignature.getPrefixSignature(order.getSignature(type), type, bytes);
    int viewWidth = bounds.getSwapWidth(target.rank());
    boolean isForeign = viewWidth > 1 || TypeSignature.isForeignOnWire(signature);
    if (isForeign && !op.isByteOrderIndependent()) {
      throw createByteOrderError(target, "combined by " + op);
    }
    if (isForeign && range.hasOrder(BufferOrder.NATIVE)) {
      throw createByteOrderError(target, "accessed together with native memory");
    }
    for (WindowOperand operand : operands) {
      if (operand != null) {
        operand.matchTarget(bytes, signature, viewWidth);
      }
    }
    return range.offset();
  }

  /**
   * Starts the operation at the target's byte {@code offset} in chunks, so that neither run lists
   * nor bounce buffers grow with {@code bytes}. Waits for a result that needs a bounce buffer.
   */
  private void execute(
      @Nullable WindowOperand origin,
      @Nullable WindowOperand result,
      TargetBuffer target,
      long offset,
      long bytes,
      ChunkOperation operation) {
    Datatype type = target.type();
    boolean isBatched =
        (origin != null && origin.needsBounceBuffer())
            || (result != null && result.needsBounceBuffer());
    long batchBytes = isBatched ? BATCH_BYTES : bytes;
    long chunkBytes = type.isOneRun(target.count()) ? batchBytes : WindowBounds.CHUNK_BYTES;
    for (long start = 0; start < bytes; start += batchBytes) {
      long end = Math.min(bytes, start + batchBytes);
      if (origin != null) {
        origin.selectBatch(start, end - start);
        origin.packBatch();
      }
      if (result != null) {
        result.selectBatch(start, end - start);
      }
      for (long position = start; position < end; position += chunkBytes) {
        long length = Math.min(chunkBytes, end - position);
        operation.start(position, ExtentList.of(offset, type, position, length));
      }
      if (result != null && result.needsBounceBuffer()) {
        window.flushLocal(target.rank());
        result.unpackBatch();
      } else if (end < bytes) {
        window.flushLocal(target.rank()); // the next batch overwrites the origin's bounce buffer
      }
    }
  }

  private void runInEpoch(int rank, Runnable operation) {
    epochs.runLocked(
        () -> {
          if (epochs.checkEpoch(rank)) {
            operation.run();
          }
        });
  }

  private void requireFit(TargetBuffer target, long bytes, long capacity) {
    int swapWidth = bounds.getSwapWidth(target.rank());
    if (swapWidth > 1
        && 1 << BufferDescriptor.getElementShift(target.type().primitive()) != swapWidth) {
      throw createByteOrderError(target, "accessed as " + target.type());
    }
    if (bytes > capacity) {
      throw Errors.of(
          ErrorClass.TRUNCATE,
          "%d bytes do not fit into %d. Give the origin and the target the same amount.",
          bytes,
          capacity);
    }
  }

  /** Checks an accumulate's operation and datatypes, and returns their basic type. */
  private BasicType checkAccumulate(
      Op op, TargetBuffer target, @Nullable OriginBuffer origin, @Nullable OriginBuffer result) {
    BasicType element = target.type().element();
    if (!Errors.requireNonNull(op, ErrorClass.OP, "operation").isPredefined()) {
      throw Errors.of(ErrorClass.OP, "A window can accumulate only by predefined operations.");
    }
    if (element == null
        || (origin != null && origin.type().element() != element)
        || (result != null && result.type().element() != element)) {
      throw Errors.of(
          ErrorClass.TYPE,
          "An accumulate's datatypes must all be made of one predefined type. The target's is %s.",
          target.type());
    }
    op.check(target.type());
    return element;
  }

  private static RuntimeException createByteOrderError(TargetBuffer target, String access) {
    return Errors.of(
        ErrorClass.TYPE,
        "Rank %d's window is not in the machine's byte order, so it cannot be %s. %s",
        target.rank(),
        access,
        TypeSignature.BYTE_ORDER_REMEDY);
  }

  private static long getSize(TargetBuffer target) {
    if (target.count() < 0 || Math.multiplyHigh(2L * target.count(), target.type().size()) != 0) {
      throw Errors.of(
          ErrorClass.COUNT, "The target cannot be %d of %s.", target.count(), target.type());
    }
    return target.count() * target.type().size();
  }
}
