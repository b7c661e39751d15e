package turnout.engine;

import static turnout.engine.FileMode.READ_ONLY;
import static turnout.engine.FileMode.READ_WRITE;
import static turnout.engine.FileMode.WRITE_ONLY;

import java.nio.file.OpenOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.data.Data;
import turnout.data.Datatype;
import turnout.osc.Osc;
import turnout.progress.Progress;

/**
 * Implements MPI-IO on a file that each rank of a communicator opens separately. Offsets count the
 * etypes of the rank's {@link FileView}. A collective call that fails on one rank fails on all.
 */
public final class ParallelFile implements AutoCloseable {
  private final Communicator communicator;
  private final SetupCollectives setup;
  private final Progress progress;
  private final String name;
  private final Set<FileMode> modes;
  private final FileIoWorker worker;
  private final SharedFileState shared;
  private final AtomicLong pointer;
  private volatile FileView view = FileView.BYTES;
  private volatile boolean isAtomic;
  private volatile boolean isDirty;
  private volatile boolean isClosed;
  private volatile @Nullable SplitCollective split;

  private record SplitCollective(Access access, Request request) {}

  /** The positioning of an access. */
  public enum Position {
    /** At an explicit offset. */
    EXPLICIT,
    /** At the individual file pointer, which it advances. */
    INDIVIDUAL,
    /** At the shared file pointer, which it advances. */
    SHARED,
    /** At the shared pointer, after the lower ranks' accesses. Collective. */
    ORDERED
  }

  /** The reference point of a seek. */
  public enum Whence {
    START,
    CURRENT,
    END
  }

  /** A read or write. {@code offset} is significant only for {@link Position#EXPLICIT}. */
  public record Access(
      boolean isWrite,
      Position position,
      long offset,
      @Nullable Object buffer,
      int count,
      Datatype type) {}

  /** Collective. */
  public static ParallelFile open(Communicator parent, String name, Set<FileMode> modes) {
    Communicator communicator = WindowMembers.createPrivateCopy(parent);
    communicator.setErrorHandler(ErrorHandler.RETURN);
    @Nullable FileIoWorker[] worker = new FileIoWorker[1];
    try {
      SetupCollectives setup = new SetupCollectives(communicator);
      Osc osc = WindowMembers.selectOsc(communicator);
      setup.requireSame(modes.stream().mapToInt(m -> 1 << m.ordinal()).sum(), "the access mode");
      // Rank 0 opens first, since only it may create the file.
      for (boolean isFirst : new boolean[] {true, false}) {
        setup.runOnAll(
            () -> {
              if (isFirst == (communicator.rank() == 0)) {
                worker[0] =
                    new FileIoWorker(parent.progress(), name, toOpenOptions(modes, isFirst));
              }
            });
      }
      return new ParallelFile(communicator, name, modes, Objects.requireNonNull(worker[0]), osc);
    } catch (RuntimeException e) {
      communicator.close();
      if (worker[0] != null) {
        worker[0].close();
      }
      throw e;
    }
  }

  private ParallelFile(
      Communicator communicator, String name, Set<FileMode> modes, FileIoWorker worker, Osc osc) {
    this.communicator = communicator;
    this.name = name;
    this.modes = Set.copyOf(modes);
    this.worker = worker;
    setup = new SetupCollectives(communicator);
    progress = communicator.progress();
    long start = modes.contains(FileMode.APPEND) ? setup.callOnRoot(worker::size) : 0;
    pointer = new AtomicLong(start);
    shared = new SharedFileState(communicator, osc, start);
  }

  public static void delete(String name) {
    FileIoWorker.delete(name);
  }

  /** The private communicator, which holds the group and the error handler. */
  public Communicator getCommunicator() {
    return communicator;
  }

  /** Starts an access. In atomic mode it also completes it. */
  public Request start(Access access) {
    checkOpen();
    boolean isCollective = access.position() == Position.ORDERED;
    return start(access, isCollective ? setup.callOnAll(() -> prepare(access)) : prepare(access));
  }

  /** Runs an access. A read that reaches EOF leaves the individual pointer there. */
  public Status run(Access access) {
    return finish(access, start(access));
  }

  private Status finish(Access access, Request request) {
    Status status = request.await();
    if (access.position() == Position.INDIVIDUAL) {
      pointer.addAndGet(
          (status.bytes() - access.count() * access.type().size()) / view.etype().size());
    }
    return status;
  }

  /** Runs an access, and waits until every rank has run its own. Collective. */
  public Status runCollective(Access access) {
    checkOpen();
    return setup.callOnAll(() -> run(access));
  }

  /** Starts a split collective. A file may have only one pending. */
  public void beginSplit(Access access) {
    if (split != null) {
      throw Errors.of(ErrorClass.REQUEST, "A split access to %s is pending. End it first.", name);
    }
    split = new SplitCollective(access, start(access));
  }

  /** Completes the split collective, whose direction and positioning must match. */
  public Status endSplit(boolean isWrite, Position position) {
    SplitCollective pending = split;
    if (pending == null
        || pending.access().isWrite() != isWrite
        || pending.access().position() != position) {
      throw Errors.of(
          ErrorClass.REQUEST,
          "No such split access to %s has begun. Call the matching Begin first.",
          name);
    }
    split = null;
    return setup.callOnAll(() -> finish(pending.access(), pending.request()));
  }

  /** Returns the individual or the shared file pointer. */
  public long getPosition(boolean isShared) {
    checkOpen();
    return isShared ? shared.getAndAdd(0) : pointer.get();
  }

  /** Sets the individual pointer or, collectively, the shared one. */
  public void seek(boolean isShared, long offset, Whence whence) {
    requireRandomAccess();
    if (isShared) {
      setup.callOnRoot(() -> shared.getAndSet(resolveOffset(true, offset, whence)));
    } else {
      pointer.set(resolveOffset(false, offset, whence));
    }
  }

  /** Converts an offset in etypes to a byte offset in the file. */
  public long getByteOffset(long offset) {
    checkOpen();
    return view.toByteOffset(offset);
  }

  /** The byte offset of the shared pointer, once all ranks have entered. Collective. */
  public long getSharedByteOffset() {
    checkOpen();
    return view.toByteOffset(setup.callOnRoot(() -> shared.getAndAdd(0)));
  }

  /** Replaces this rank's view, and sets the pointers to 0. Collective. */
  public void setView(FileView next) {
    checkOpen();
    setup.runOnAll(next::check);
    view = next;
    pointer.set(0);
    setup.callOnRoot(() -> shared.getAndSet(0));
  }

  public long size() {
    checkOpen();
    return worker.size();
  }

  /** Truncates or extends the file. Collective. */
  public void setSize(long size) {
    checkResize(size);
    setup.callOnRoot(() -> worker.resize(size));
  }

  /** Allocates storage for the first {@code size} bytes. Collective. */
  public void preallocate(long size) {
    checkResize(size);
    setup.callOnRoot(() -> worker.preallocate(size));
  }

  public boolean isAtomic() {
    checkOpen();
    return isAtomic;
  }

  /** Sets whether concurrent accesses are serialised. Collective. */
  public void setAtomic(boolean atomic) {
    checkOpen();
    setup.requireSame(atomic ? 1 : 0, "atomicity");
    isAtomic = atomic;
  }

  /** Flushes every rank's writes to the storage device. Collective. */
  public void sync() {
    checkOpen();
    setup.runOnAll(this::force);
  }

  /** Synchronises and closes the file. Collective. */
  @Override
  public void close() {
    checkOpen();
    isClosed = true;
    try (communicator) {
      shared.close();
      boolean isDeleted = modes.contains(FileMode.DELETE_ON_CLOSE);
      setup.runOnAll(
          () -> {
            isDirty &= !isDeleted;
            try {
              force();
            } finally {
              worker.close();
            }
          });
      if (isDeleted) {
        setup.runOnAll(communicator.rank() == 0 ? () -> delete(name) : () -> {});
      }
    }
  }

  public void checkOpen() {
    communicator.engine().checkRunning();
    if (isClosed) {
      throw Errors.of(ErrorClass.FILE, "The file %s has been closed.", name);
    }
  }

  private record PreparedAccess(Data data, @Nullable LongConsumer epilogue, long etypeCount) {}

  private PreparedAccess prepare(Access access) {
    if (access.position() == Position.EXPLICIT || access.position() == Position.INDIVIDUAL) {
      requireRandomAccess();
    }
    requireAccess(access.isWrite());
    Data data = new Data();
    BufferCache buffers = communicator.engine().buffers();
    LongConsumer epilogue =
        progress.<@Nullable LongConsumer>callLocked(
            () ->
                buffers.wrap(
                    data, access.buffer(), 0, access.count(), access.type(), !access.isWrite()));
    return new PreparedAccess(data, epilogue, view.toEtypeCount(data.size()));
  }

  private Request start(Access access, PreparedAccess prepared) {
    long offset =
        switch (access.position()) {
          case EXPLICIT -> access.offset();
          case INDIVIDUAL -> pointer.getAndAdd(prepared.etypeCount());
          case SHARED -> shared.getAndAdd(prepared.etypeCount());
          case ORDERED -> reserveInRankOrder(prepared.etypeCount());
        };
    view.checkOffset(offset, prepared.etypeCount());
    boolean isWrite = access.isWrite();
    if (isWrite) {
      isDirty = true;
    }
    FileTransfer transfer = new FileTransfer(isWrite, prepared.data(), access.type(), view, offset);
    turnout.progress.Request request =
        isAtomic ? transferAtomically(transfer) : worker.startTransfer(transfer);
    return progress.callLocked(() -> Request.of(communicator, request, prepared.epilogue()));
  }

  private turnout.progress.Request transferAtomically(FileTransfer transfer) {
    shared.lock(transfer.isWrite());
    try {
      turnout.progress.Request request = worker.startTransfer(transfer);
      progress.runLocked(() -> progress.await(request));
      return request;
    } finally {
      shared.unlock();
    }
  }

  private long reserveInRankOrder(long etypeCount) {
    long[] all = setup.allGather(etypeCount);
    long first = setup.callOnRoot(() -> shared.getAndAdd(Arrays.stream(all).sum()));
    return first + Arrays.stream(all, 0, communicator.rank()).sum();
  }

  private long resolveOffset(boolean isShared, long offset, Whence whence) {
    long base =
        switch (whence) {
          case START -> 0;
          case CURRENT -> getPosition(isShared);
          case END -> view.findEndOffset(worker.size());
        };
    view.checkOffset(base + offset, 0);
    return base + offset;
  }

  private void force() {
    if (isDirty) {
      isDirty = false;
      worker.force();
    }
  }

  private void checkResize(long size) {
    requireRandomAccess();
    requireAccess(true);
    setup.requireSame(size, "the file's size");
    if (size < 0) {
      throw Errors.of(ErrorClass.ARG, "A file's size must be 0 or more, not %d.", size);
    }
    isDirty = true;
  }

  private void requireAccess(boolean isWrite) {
    if (modes.contains(isWrite ? READ_ONLY : WRITE_ONLY)) {
      throw Errors.of(
          isWrite ? ErrorClass.READ_ONLY : ErrorClass.ACCESS,
          "%s is open for %s only. Open it with MODE_RDWR.",
          name,
          isWrite ? "reading" : "writing");
    }
  }

  private void requireRandomAccess() {
    checkOpen();
    if (modes.contains(FileMode.SEQUENTIAL)) {
      throw Errors.of(
          ErrorClass.UNSUPPORTED_OPERATION,
          "%s was opened with MODE_SEQUENTIAL, which allows only shared and ordered access.",
          name);
    }
  }

  private static Set<OpenOption> toOpenOptions(Set<FileMode> modes, boolean mayCreate) {
    boolean creates = modes.contains(FileMode.CREATE);
    boolean isExclusive = modes.contains(FileMode.EXCLUSIVE);
    if (Stream.of(READ_ONLY, WRITE_ONLY, READ_WRITE).filter(modes::contains).count() != 1
        || (modes.contains(READ_ONLY) && (creates || isExclusive))
        || (modes.contains(READ_WRITE) && modes.contains(FileMode.SEQUENTIAL))) {
      throw Errors.of(
          ErrorClass.AMODE,
          "A file cannot be opened as %s. Give one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR; the"
              + " first cannot create, and the last cannot be sequential.",
          modes);
    }
    Set<OpenOption> options = new HashSet<>();
    if (!modes.contains(WRITE_ONLY)) {
      options.add(StandardOpenOption.READ);
    }
    if (!modes.contains(READ_ONLY)) {
      options.add(StandardOpenOption.WRITE);
    }
    if (creates && mayCreate) {
      options.add(isExclusive ? StandardOpenOption.CREATE_NEW : StandardOpenOption.CREATE);
    }
    return options;
  }
}
