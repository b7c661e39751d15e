package turnout.engine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteOrder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.data.Data;
import turnout.data.Datatype;
import turnout.data.TypeSignature.BufferOrder;
import turnout.engine.Attachments.Attachment;
import turnout.osc.Osc;
import turnout.osc.Osc.Flavor;

/**
 * Exposes memory to the ranks of a communicator, for {@link #getOperations()} within {@link
 * #getEpochs()}. Creating and freeing a window are collective. Sizes and displacement units count
 * the elements of the buffer that is passed with them.
 */
public final class Window implements AutoCloseable {
  private final Communicator communicator;
  private final turnout.osc.Window window;
  private final Flavor flavor;
  private final LocalRegion region;
  private final Epochs epochs;
  private final WindowBounds bounds;
  private final RmaOperations operations;
  private final Attributes attributes = new Attributes();

  // Guarded by the lock.
  private final Attachments attached = new Attachments();
  private @Nullable Arena views;

  /**
   * One rank's memory.
   *
   * @param unit the displacement unit, in bytes
   * @param swapWidth the element size if the byte order is not native, or else 1
   * @param order the buffer's byte order when the window was created or the buffer attached
   */
  private record LocalRegion(MemorySegment memory, long unit, int swapWidth, BufferOrder order) {
    static LocalRegion of(BufferDescriptor memory, long size, long unit) {
      if (unit < 1) {
        throw Errors.of(
            ErrorClass.DISP, "The displacement unit is %d; it must be 1 or more.", unit);
      }
      int width = memory.getElementSize();
      if (size < 0 || size > memory.byteSize() / width) {
        throw Errors.of(
            ErrorClass.SIZE,
            "A window of %d elements does not fit a buffer of %d.",
            size,
            memory.byteSize() / width);
      }
      memory.checkAccess();
      boolean isForeign = memory.buffer instanceof Buffer && !memory.isUsableInPlace(true);
      if ((!isForeign && !memory.isUsableInPlace(false))
          || !memory.getView().isAccessibleBy(new Thread())
          || memory.getView().isReadOnly()) {
        throw Errors.of(
            ErrorClass.BUFFER,
            "A window's memory cannot be read-only, confined to a thread or a boolean[]. Use"
                + " MPI.newByteBuffer, MPI.newIntBuffer or the like.");
      }
      return new LocalRegion(
          memory.getView().asSlice(0, size * width),
          unit * width,
          isForeign ? width : 1,
          memory.getOrder());
    }
  }

  /** Creates a window on the first {@code size} elements of {@code buffer}. */
  public static Window create(Communicator parent, @Nullable Object buffer, long size, int unit) {
    return open(
        parent, Flavor.FIXED, () -> LocalRegion.of(BufferDescriptors.of(buffer), size, unit));
  }

  /**
   * Creates a window on {@code buffer} if that is large enough, and otherwise on mpool memory.
   *
   * @param isShared whether the ranks, who must be on one host, map each other's memory
   */
  public static Window allocate(
      Communicator parent, @Nullable Object buffer, long size, int unit, boolean isShared) {
    return open(
        parent,
        isShared ? Flavor.SHARED : Flavor.FIXED,
        () -> {
          if (isShared) {
            requireOneHost(parent);
          }
          BufferDescriptor descriptor = BufferDescriptors.of(buffer);
          int width = descriptor.getElementSize();
          return size <= descriptor.byteSize() / width
              ? LocalRegion.of(descriptor, size, unit)
              : LocalRegion.of(
                  BufferDescriptors.of(newMemory(parent.engine(), size, width)),
                  size * width,
                  (long) unit * width);
        });
  }

  /** Creates a window with no memory until some is attached. Displacements count bytes. */
  public static Window createDynamic(Communicator parent) {
    return open(parent, Flavor.DYNAMIC, () -> LocalRegion.of(BufferDescriptor.NONE, 0, 1));
  }

  /** Throws a TurnoutException on failure, so that it can be sent to the other ranks. */
  private static MemorySegment newMemory(Engine engine, long size, int width) {
    try {
      return engine.allocate(Math.multiplyExact(size, width));
    } catch (ArithmeticException | OutOfMemoryError _) {
      throw Errors.of(
          ErrorClass.NO_MEM, "There is no memory for a window of %d elements. Ask for less.", size);
    }
  }

  private static Window open(Communicator parent, Flavor flavor, Supplier<LocalRegion> factory) {
    Communicator communicator = WindowMembers.createPrivateCopy(parent);
    try {
      LocalRegion region = new SetupCollectives(communicator).callOnAll(factory);
      return new Window(communicator, WindowMembers.selectOsc(communicator), flavor, region);
    } catch (RuntimeException e) {
      communicator.close();
      throw e;
    }
  }

  private Window(Communicator communicator, Osc osc, Flavor flavor, LocalRegion region) {
    this.communicator = communicator;
    this.flavor = flavor;
    this.region = region;
    window = WindowMembers.open(communicator, osc, region.memory(), flavor);
    epochs = new Epochs(communicator, window);
    long[] localBounds = {size(), region.unit(), region.swapWidth(), region.order().ordinal()};
    long[] allBounds = new long[localBounds.length * communicator.size()];
    communicator.allGather(localBounds, allBounds, localBounds.length, Datatype.LONG);
    bounds = new WindowBounds(allBounds, flavor == Flavor.DYNAMIC ? window : null);
    operations = new RmaOperations(communicator, window, epochs, bounds);
  }

  public void checkOpen() {
    epochs.checkOpen();
  }

  public RmaOperations getOperations() {
    return operations;
  }

  public Epochs getEpochs() {
    return epochs;
  }

  /** The private communicator, which holds the group and the error handler. */
  public Communicator getCommunicator() {
    return communicator;
  }

  public Attributes getAttributes() {
    epochs.checkOpen();
    return attributes;
  }

  /** This rank's memory; empty in a dynamic window. */
  public MemorySegment getMemory() {
    return region.memory();
  }

  public ByteOrder getByteOrder() {
    return getByteOrder(communicator.rank());
  }

  public ByteOrder getByteOrder(int rank) {
    boolean isNative = bounds.getOrder(epochs.checkRank(rank)) == BufferOrder.NATIVE;
    return isNative == (ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN)
        ? ByteOrder.BIG_ENDIAN
        : ByteOrder.LITTLE_ENDIAN;
  }

  /** The size of this rank's memory, in bytes. */
  public long size() {
    return region.memory().byteSize();
  }

  /** This rank's displacement unit, in bytes. */
  public long getUnit() {
    return region.unit();
  }

  /** Maps a rank's memory in a shared window, for loads and stores until the window is freed. */
  // The arena closes with the window, and until then its cleanup holds the mapping.
  @SuppressWarnings({"MustBeClosedChecker", "ReachabilityFenceUsage"})
  public MemorySegment getSharedMemory(int rank) {
    return communicator.progress.callLocked(
        () -> {
          checkOpen();
          MemorySegment mapped = window.getMappedMemory(epochs.checkRank(rank));
          if (flavor != Flavor.SHARED || mapped == null || !mapped.isNative()) {
            throw Errors.of(
                ErrorClass.WIN,
                "Rank %d's memory is not mapped here. Allocate the window as shared, on"
                    + " MPI.newByteBuffer, MPI.newIntBuffer or the like.",
                rank);
          }
          views = views == null ? Arena.ofShared() : views;
          // Memory that the program can close keeps its own scope, which a view would outlive.
          return Window.class.getModule().isNativeAccessEnabled()
                  && new Data().set(mapped).isPinned()
              ? mapped.reinterpret(views, _ -> Reference.reachabilityFence(mapped))
              : mapped;
        });
  }

  /** Attaches the first {@code size} elements of {@code buffer} to a dynamic window. */
  public void attach(Object buffer, long size) {
    epochs.runLocked(
        () -> {
          LocalRegion added = LocalRegion.of(BufferDescriptors.of(buffer), size, 1);
          MemorySegment memory = added.memory();
          if (flavor != Flavor.DYNAMIC || added.swapWidth() > 1 || attached.overlaps(memory)) {
            throw Errors.of(
                ErrorClass.RMA_ATTACH,
                "Memory can be attached only to a dynamic window, in the machine's byte order, and"
                    + " once. Detach what it overlaps.");
          }
          attached.add(memory, window.attach(memory, WindowBounds.toFlag(added.order())));
        });
  }

  public void detach(Object buffer) {
    epochs.runLocked(
        () -> {
          MemorySegment memory = BufferDescriptors.of(buffer).getView();
          Attachment attachment = findAttachment(memory);
          attached.remove(memory, attachment);
          window.detach(attachment.displacement());
        });
  }

  /** The displacement at which other ranks access an attached buffer. */
  public long getDisplacement(Object buffer) {
    MemorySegment memory = BufferDescriptors.of(buffer).getView();
    checkOpen();
    return communicator.progress.callLocked(() -> findAttachment(memory).displacement());
  }

  /** Applies the {@code no_locks} hint. As in Open MPI, a shared window ignores it. */
  public void setNoLocks(boolean noLocks) {
    epochs.setNoLocks(noLocks && flavor != Flavor.SHARED);
  }

  /** Completes every rank's operations, and frees the window. */
  @Override
  public void close() {
    epochs.runLocked(
        () -> {
          epochs.free();
          attached.clear();
          communicator.close();
          if (views != null) {
            views.close();
          }
        });
  }

  private Attachment findAttachment(MemorySegment memory) {
    Attachment attachment = attached.find(memory);
    if (attachment == null) {
      throw Errors.of(ErrorClass.BASE, "The buffer is not attached to the window.");
    }
    return attachment;
  }

  private static void requireOneHost(Communicator parent) {
    if (IntStream.of(parent.group().members).map(parent.engine().rte::hostOf).distinct().count()
        > 1) {
      throw Errors.of(
          ErrorClass.COMM,
          "A shared window needs all its ranks on one host. Split the communicator by host first.");
    }
  }
}
