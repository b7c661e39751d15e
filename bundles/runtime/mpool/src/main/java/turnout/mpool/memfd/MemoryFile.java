package turnout.mpool.memfd;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.ThreadLocalRandom;
import turnout.libc.Libc;

/**
 * Maps a whole {@code memfd}. It has no path, so it cannot leak a file and is not limited by the
 * size of {@code /dev/shm}. Peers open it through {@code /proc}, which the kernel allows only to
 * the same user. It is sparse: a page uses memory from its first access until it is zeroed.
 *
 * @param memory unmapped, and the file closed, once unreachable
 * @param name the path under {@code /proc}, the size, and a cookie that the file begins with
 * @param pageSize the granularity at which memory returns to the kernel
 */
record MemoryFile(MemorySegment memory, String name, long pageSize) {
  /** The unit of large allocations, a multiple of every page size. The first holds the cookie. */
  static final long BLOCK = 64 << 10;

  /** Every rank maps its peers' files, and 512 of these take half of a 47-bit address space. */
  private static final long MAX_SIZE = 128L << 30;

  private static final int MFD_CLOEXEC = 1;
  private static final int O_RDWR_CLOEXEC = 0x80002;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_SHARED = 1;
  private static final int MADV_REMOVE = 9;
  private static final int MADV_DONTDUMP = 16;
  private static final int SC_PAGESIZE = 30;
  private static final int SC_PHYS_PAGES = 85;

  /** Creates a file of twice the physical memory, for fragmentation, up to {@link #MAX_SIZE}. */
  static MemoryFile create() throws IOException {
    Libc libc = new Libc();
    long pageSize = libc.check("sysconf", SC_PAGESIZE);
    long physicalBytes = libc.check("sysconf", SC_PHYS_PAGES) * pageSize;
    long size = Math.min(2 * physicalBytes, MAX_SIZE) & -BLOCK;
    int file = (int) callWithString(libc, "memfd_create", "turnout", MFD_CLOEXEC);
    try {
      callChecked(libc, "ftruncate", file, size);
      MemorySegment memory = map(libc, file, size, () -> tryCall("close", file));
      long cookie = ThreadLocalRandom.current().nextLong();
      memory.set(ValueLayout.JAVA_LONG, 0, cookie);
      int pid = (int) libc.check("getpid");
      String name = "/proc/" + pid + "/fd/" + file + " " + size + " " + cookie;
      return new MemoryFile(memory, name, pageSize);
    } catch (IOException e) {
      tryCall("close", file);
      throw e;
    }
  }

  /** Maps another rank's file. */
  static MemorySegment open(String name) throws IOException {
    String[] parts = name.split(" ");
    long size = Long.parseLong(parts[1]);
    Libc libc = new Libc();
    int file = (int) callWithString(libc, "open", parts[0], O_RDWR_CLOEXEC);
    try {
      // In another container the same path can name another file, which may be too short to read.
      if (libc.check("lseek", file, 0, 2) == size) {
        MemorySegment memory = map(libc, file, size, () -> {});
        if (memory.get(ValueLayout.JAVA_LONG, 0) == Long.parseLong(parts[2])) {
          return memory;
        }
      }
      throw new IOException("the peer is in another process namespace");
    } finally {
      tryCall("close", file);
    }
  }

  /** Zeroes a range, and returns the pages that lie entirely within it to the kernel. */
  void zeroRange(long offset, long length) {
    long end = offset + length;
    long pagesStart = (offset + pageSize - 1) & -pageSize;
    long pagesEnd = end & -pageSize;
    if (pagesStart < pagesEnd
        && tryCall("madvise", memory.address() + pagesStart, pagesEnd - pagesStart, MADV_REMOVE)) {
      memory.asSlice(offset, pagesStart - offset).fill((byte) 0);
      memory.asSlice(pagesEnd, end - pagesEnd).fill((byte) 0);
    } else {
      memory.asSlice(offset, length).fill((byte) 0);
    }
  }

  private static MemorySegment map(Libc libc, int file, long size, Runnable onUnmap)
      throws IOException {
    long address = callChecked(libc, "mmap", 0, size, PROT_READ_WRITE, MAP_SHARED, file, 0);
    tryCall("madvise", address, size, MADV_DONTDUMP); // a core dump would fill in every hole
    return MemorySegment.ofAddress(address)
        .reinterpret(
            size,
            Arena.ofAuto(),
            _ -> {
              tryCall("munmap", address, size);
              onUnmap.run();
            });
  }

  private static long callWithString(Libc libc, String function, String text, int flags)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      return callChecked(libc, function, arena.allocateFrom(text).address(), flags);
    }
  }

  /** Calls a function. If a resource limit makes it fail, the exception names that limit. */
  private static long callChecked(Libc libc, String function, long... arguments)
      throws IOException {
    try {
      return libc.check(function, arguments);
    } catch (IOException e) {
      String limit =
          switch (libc.errno()) {
            case 12 -> "address space (ulimit -v)"; // ENOMEM
            case 24 -> "descriptors (ulimit -n)"; // EMFILE
            case 27 -> "file size (ulimit -f)"; // EFBIG
            default -> throw e;
          };
      throw new IOException("%s. Raise the limit on %s.".formatted(e.getMessage(), limit), e);
    }
  }

  private static boolean tryCall(String function, long... arguments) {
    try {
      new Libc().check(function, arguments);
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
