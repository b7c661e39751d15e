package turnout.engine;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.progress.Progress;
import turnout.progress.Request;

/**
 * Performs one rank's I/O on a file. An interrupt would close the channel, so only a dedicated
 * thread uses it, which runs tasks in order and exits when idle. On {@link Nfs}, every task that
 * depends on the contents or the size holds a byte-range lock.
 */
final class FileIoWorker {
  private static final int FILL_BYTES = 1 << 20;

  private final Progress progress;
  private final Path path;
  private final FileChannel channel;
  private final boolean isReadable;
  private final @Nullable Nfs nfs;
  private final ThreadPoolExecutor worker;

  /** An operation on the channel that returns a byte count or a size. */
  interface Task {
    long run(FileChannel channel) throws IOException;
  }

  private interface PathOperation<T> {
    T run() throws IOException;
  }

  FileIoWorker(Progress progress, String name, Set<OpenOption> options) {
    this.progress = progress;
    path = toPath(name);
    try {
      if (Files.isDirectory(path)) {
        throw Errors.of(ErrorClass.BAD_FILE, "Cannot open %s: it is a directory.", path);
      }
      channel = retryIfMissing(path, () -> FileChannel.open(path, options));
      try {
        nfs = Nfs.detect(path);
      } catch (IOException e) {
        channel.close();
        throw e;
      }
    } catch (IOException e) {
      throw toError("open", path, e);
    }
    isReadable = options.contains(StandardOpenOption.READ);
    ThreadFactory threads = Thread.ofPlatform().daemon().name("turnout-file").factory();
    worker =
        new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
  }

  static void delete(String name) {
    Path path = toPath(name);
    try {
      retryIfMissing(
          path,
          () -> {
            Files.delete(path);
            return path;
          });
    } catch (IOException e) {
      throw toError("delete", path, e);
    }
  }

  /** Starts a read or write, whose byte count becomes the request's size. */
  Request startTransfer(FileTransfer transfer) {
    Task task = transfer;
    if (nfs != null && transfer.data().size() > 0) {
      long start = transfer.getStartOffset();
      // In a read-only view whose tiles overlap, the last byte can precede the first.
      long length = Math.max(1, transfer.getEndOffset() - start);
      task = addLock(start, length, !transfer.isWrite(), transfer);
    }
    return start(transfer.isWrite() ? "write" : "read", task);
  }

  /** Starts a task, whose result becomes the request's size. */
  private Request start(String action, Task task) {
    Request request = new Request(progress);
    long[] result = new long[1];
    @Nullable Throwable[] thrown = new Throwable[1];
    // Allocated here, so that the worker can still report an OutOfMemoryError.
    Runnable completion =
        () -> {
          Throwable cause = thrown[0];
          if (cause != null) {
            request.setError(toError(action, path, cause));
          } else {
            request.setEnvelope(0, 0, result[0]);
          }
          request.complete();
        };
    worker.execute(
        () -> {
          try {
            result[0] = task.run(channel);
          } catch (IOException | RuntimeException | Error e) {
            thrown[0] = e;
          }
          progress.execute(completion);
        });
    return request;
  }

  /** Runs a task, and makes progress while it waits. */
  private long run(String action, Task task) {
    Request request = start(action, task);
    progress.runLocked(() -> progress.await(request));
    Errors.throwIfPresent(request.error());
    return request.size();
  }

  long size() {
    return run("get the size of", addLock(0, 1, isReadable, FileChannel::size));
  }

  long resize(long size) {
    ByteBuffer zero = ByteBuffer.allocate(1);
    return runExclusively(
        "resize",
        file -> size > file.size() ? file.write(zero, size - 1) : file.truncate(size).size());
  }

  /** Extends the file by writing zeros, so that the storage is allocated. */
  long preallocate(long size) {
    return runExclusively(
        "preallocate",
        file -> {
          ByteBuffer zeros = ByteBuffer.allocate(FILL_BYTES);
          for (long end = file.size(); end < size; ) {
            end += file.write(zeros.clear().limit((int) Math.min(FILL_BYTES, size - end)), end);
          }
          return size;
        });
  }

  void force() {
    run(
        "synchronise",
        file -> {
          file.force(false);
          return 0;
        });
  }

  void close() {
    try {
      run(
          "close",
          file -> {
            if (nfs == null) {
              file.close();
            } else {
              nfs.closeChannel(file);
            }
            return 0;
          });
    } finally {
      worker.shutdown();
    }
  }

  private long runExclusively(String action, Task task) {
    return run(action, addLock(0, Long.MAX_VALUE, false, task));
  }

  private Task addLock(long offset, long length, boolean isShared, Task task) {
    Nfs locks = nfs;
    return locks == null ? task : file -> locks.runLocked(file, offset, length, isShared, task);
  }

  private static <T> T retryIfMissing(Path path, PathOperation<T> action) throws IOException {
    try {
      return action.run();
    } catch (NoSuchFileException _) {
      Nfs.revalidateDirectories(path);
      return action.run();
    }
  }

  private static Path toPath(String name) {
    try {
      return Path.of(Errors.requireNonNull(name, ErrorClass.BAD_FILE, "file name"));
    } catch (InvalidPathException e) {
      throw Errors.of(ErrorClass.BAD_FILE, "The file name is invalid: %s.", e.getMessage());
    }
  }

  private static TurnoutException toError(String action, Path path, Throwable cause) {
    String reason = String.valueOf(cause.getMessage());
    ErrorClass kind = ErrorClass.IO;
    if (cause instanceof TurnoutException known) {
      return known;
    } else if (cause instanceof NoSuchFileException) {
      kind = ErrorClass.NO_SUCH_FILE;
      reason = "it, or its directory, does not exist on this host";
    } else if (cause instanceof FileAlreadyExistsException) {
      kind = ErrorClass.FILE_EXISTS;
      reason = "it exists already";
    } else if (cause instanceof AccessDeniedException) {
      kind = ErrorClass.ACCESS;
      reason = "permission is denied";
    } else if (reason.contains("No space left")) {
      kind = ErrorClass.NO_SPACE;
    } else if (reason.contains("quota exceeded")) {
      kind = ErrorClass.QUOTA;
    } else if (reason.contains("Read-only file system")) {
      kind = ErrorClass.READ_ONLY;
    } else if (reason.contains("File name too long")) {
      kind = ErrorClass.BAD_FILE;
    }
    return new TurnoutException(kind, "Cannot %s %s: %s.".formatted(action, path, reason), cause);
  }
}
