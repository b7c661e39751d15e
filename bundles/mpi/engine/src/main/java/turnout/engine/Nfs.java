package turnout.engine;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import turnout.libc.Libc;

/**
 * Keeps one file coherent between NFS clients by byte-range locks. Taking a lock invalidates the
 * client's cache, holding it stops the client from extending writes to whole pages, and releasing
 * it flushes them. See "Using file locks with NFS" in nfs(5).
 */
final class Nfs {
  private static final long NFS_SUPER_MAGIC = 0x6969;
  private static final int STATFS_BYTES = 256;
  private static final long MIN_BACKOFF_NANOS = 100_000;
  private static final long MAX_BACKOFF_NANOS = 50_000_000;

  /**
   * POSIX locks belong to the process: two channels to one file cannot lock overlapping ranges, and
   * closing one releases the other's locks. So they exclude each other by this interned string,
   * which is the same object in every class loader.
   */
  private final Object mutex;

  private Nfs(Path path) throws IOException {
    Object fileKey = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    mutex = ("turnout.file " + fileKey).intern();
  }

  /** Returns null if the file, which must exist, is known not to be on NFS. */
  static @Nullable Nfs detect(Path path) throws IOException {
    return isOnNfs(path) ? new Nfs(path) : null;
  }

  /** Runs {@code task} while holding a lock on {@code length} bytes from {@code offset} on. */
  long runLocked(
      FileChannel channel, long offset, long length, boolean isShared, FileIoWorker.Task task)
      throws IOException {
    synchronized (mutex) {
      try (FileLock _ = acquireLock(channel, offset, length, isShared)) {
        return task.run(channel);
      }
    }
  }

  void closeChannel(FileChannel channel) throws IOException {
    synchronized (mutex) {
      channel.close();
    }
  }

  /**
   * Opens each directory above {@code path}. That makes an NFS client discard a cached negative
   * lookup, which would hide for up to a minute a file that another host has created.
   */
  static void revalidateDirectories(Path path) {
    Path parent = path.toAbsolutePath().getParent();
    if (parent != null) {
      revalidateDirectories(parent);
      try (var _ = Files.newDirectoryStream(parent)) {
        // Opening the directory is what revalidates it.
      } catch (IOException _) {
        // The caller's next operation reports a missing or inaccessible directory.
      }
    }
  }

  /**
   * Polls, because the kernel's blocking lock can sleep for 30 s between attempts, and reports
   * false deadlocks between processes that have several threads.
   */
  private static FileLock acquireLock(
      FileChannel channel, long offset, long length, boolean isShared) throws IOException {
    try {
      for (long nanos = MIN_BACKOFF_NANOS; ; nanos = Math.min(2 * nanos, MAX_BACKOFF_NANOS)) {
        FileLock lock = channel.tryLock(offset, length, isShared);
        if (lock != null) {
          return lock;
        }
        LockSupport.parkNanos(nanos);
      }
    } catch (OverlappingFileLockException e) {
      throw new IOException(
          "NFS needs a lock at offset %d, where the program holds a FileLock. Release that first"
              .formatted(offset),
          e);
    } catch (IOException e) {
      throw new IOException(
          "NFS needs a lock at offset %d, which failed (%s). Check the server's lock service, or mount with local_lock=posix"
              .formatted(offset, e.getMessage()),
          e);
    }
  }

  /** Prefers statfs, because {@link Files#getFileStore} can report an automount as "autofs". */
  private static boolean isOnNfs(Path path) throws IOException {
    if (Libc.IS_AVAILABLE) {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment result = arena.allocate(STATFS_BYTES, Long.BYTES);
        new Libc().check("statfs", arena.allocateFrom(path.toString()).address(), result.address());
        return result.get(ValueLayout.JAVA_LONG, 0) == NFS_SUPER_MAGIC;
      } catch (IOException _) {
        // File names are not in UTF-8, or native access is denied.
      }
    }
    try {
      return Files.getFileStore(path).type().startsWith("nfs");
    } catch (IOException _) {
      return true; // There is no mount table, as without /proc. Locks are correct on any mount.
    }
  }
}
