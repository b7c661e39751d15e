package mpi;

import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Errors;
import turnout.engine.FileMode;
import turnout.engine.ParallelFile;
import turnout.engine.ParallelFile.Whence;

/**
 * An MPI-IO file that a communicator's ranks open collectively; across hosts it must be on a shared
 * file system. Errors are thrown unless {@link #setErrhandler} makes them fatal. An interrupt
 * neither ends a call nor closes the file.
 */
public final class File extends FileAccess {
  private static final Map<Integer, FileMode> MODES =
      Map.of(
          MPI.MODE_RDONLY, FileMode.READ_ONLY,
          MPI.MODE_WRONLY, FileMode.WRITE_ONLY,
          MPI.MODE_RDWR, FileMode.READ_WRITE,
          MPI.MODE_CREATE, FileMode.CREATE,
          MPI.MODE_EXCL, FileMode.EXCLUSIVE,
          MPI.MODE_DELETE_ON_CLOSE, FileMode.DELETE_ON_CLOSE,
          MPI.MODE_UNIQUE_OPEN, FileMode.UNIQUE_OPEN,
          MPI.MODE_SEQUENTIAL, FileMode.SEQUENTIAL,
          MPI.MODE_APPEND, FileMode.APPEND);

  private final int amode;
  private volatile FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");

  /** Opens a file, with {@code MPI.MODE_} constants joined by {@code |}. Collective. */
  public File(Comm comm, String filename, int amode) throws MPIException {
    this(comm, filename, amode, MPI.INFO_NULL);
  }

  /** As the overload without {@code info}, with hints, none of which has an effect. */
  public File(Comm comm, String filename, int amode, Info info) throws MPIException {
    super(open(comm, filename, amode));
    this.amode = amode;
    this.info.merge(info);
  }

  /** Flushes the writes to the storage device, and closes the file. Collective. */
  public void close() throws MPIException {
    run(core::close);
  }

  public static void delete(String filename) throws MPIException {
    MPI.getEngine();
    try {
      ParallelFile.delete(filename);
    } catch (TurnoutException e) {
      throw new MPIException(e);
    }
  }

  /** As the overload without {@code info}, with hints. */
  public static void delete(String filename, Info info) throws MPIException {
    delete(filename);
  }

  /** The size in bytes. */
  public long getSize() throws MPIException {
    return call(core::size);
  }

  /** Truncates or extends the file. Collective. */
  public void setSize(long size) throws MPIException {
    run(() -> core.setSize(size));
  }

  /** Allocates storage for {@code size} bytes. Collective. */
  public void preallocate(long size) throws MPIException {
    run(() -> core.preallocate(size));
  }

  /** The modes that it was opened with. */
  public int getAMode() throws MPIException {
    return call(() -> amode);
  }

  /**
   * Sets this rank's view to repetitions of {@code filetype} from {@code disp} on, and resets the
   * file pointers to 0. Collective.
   *
   * @param disp a byte offset, or {@link MPI#DISPLACEMENT_CURRENT} for that of the shared pointer
   * @param datarep {@code native}, {@code internal} or the big-endian {@code external32}
   */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep)
      throws MPIException {
    long start = disp == MPI.DISPLACEMENT_CURRENT ? call(core::getSharedByteOffset) : disp;
    turnout.engine.FileView next =
        new turnout.engine.FileView(start, unwrap(etype), unwrap(filetype), datarep);
    run(() -> core.setView(next));
    view = new FileView(start, etype, filetype, datarep);
  }

  /** Sets the view, and adds the hints in {@code info}. */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info)
      throws MPIException {
    setView(disp, etype, filetype, datarep);
    setInfo(info);
  }

  /** This rank's view, which initially is the whole file as bytes. */
  public FileView getView() {
    return view;
  }

  /** Moves the individual file pointer; {@code whence} is an {@code MPI.SEEK_} constant. */
  public void seek(long offset, int whence) throws MPIException {
    run(() -> core.seek(false, offset, parseWhence(whence)));
  }

  /** As {@link #seek}, for the shared pointer. Collective. */
  public void seekShared(long offset, int whence) throws MPIException {
    run(() -> core.seek(true, offset, parseWhence(whence)));
  }

  /** The individual file pointer. */
  public long getPosition() throws MPIException {
    return call(() -> core.getPosition(false));
  }

  /** The shared pointer. */
  public long getPositionShared() throws MPIException {
    return call(() -> core.getPosition(true));
  }

  /** Converts an {@code offset} in the view to a byte offset in the file. */
  public long getByteOffset(long offset) throws MPIException {
    return call(() -> core.getByteOffset(offset));
  }

  /** A type's extent in the file, in elements, which is its extent in memory. */
  public int getTypeExtent(Datatype type) throws MPIException {
    return call(() -> Errors.requireNonNull(type, ErrorClass.TYPE, "datatype").getExtent());
  }

  /** Sets whether the ranks' accesses are atomic and serialized. Collective. */
  public void setAtomicity(boolean atomicity) throws MPIException {
    run(() -> core.setAtomic(atomicity));
  }

  /** Whether accesses are atomic; initially false. */
  public boolean getAtomicity() throws MPIException {
    return call(core::isAtomic);
  }

  /** Flushes every rank's writes to the storage device. Collective. */
  public void sync() throws MPIException {
    run(core::sync);
  }

  private static ParallelFile open(Comm comm, String name, int amode) throws MPIException {
    try {
      return ParallelFile.open(
          Errors.requireNonNull(comm, ErrorClass.COMM, "communicator").getCore(),
          name,
          parseModes(amode));
    } catch (TurnoutException e) {
      throw new MPIException(e);
    }
  }

  private static Set<FileMode> parseModes(int amode) {
    Set<FileMode> modes = EnumSet.noneOf(FileMode.class);
    for (int remainingBits = amode; remainingBits != 0; remainingBits &= remainingBits - 1) {
      FileMode mode = MODES.get(Integer.lowestOneBit(remainingBits));
      if (mode == null) {
        throw Errors.of(ErrorClass.AMODE, "amode %d is not a set of MPI.MODE_ file flags.", amode);
      }
      modes.add(mode);
    }
    return modes;
  }

  private static Whence parseWhence(int whence) {
    return switch (whence) {
      case MPI.SEEK_SET -> Whence.START;
      case MPI.SEEK_CUR -> Whence.CURRENT;
      case MPI.SEEK_END -> Whence.END;
      default ->
          throw Errors.of(
              ErrorClass.ARG,
              "whence is %d; it must be MPI.SEEK_SET, SEEK_CUR or SEEK_END.",
              whence);
    };
  }
}
