package turnout.libc;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * Calls functions of 64-bit Linux's C library whose arguments are integers or addresses. All share
 * one method handle, since each distinct signature adds to a rank's start-up time. Cast the result
 * of a function that returns {@code int}. An instance stores {@code errno}, so it is not
 * thread-safe.
 */
public final class Libc {
  private static final boolean IS_LINUX = "Linux".equals(System.getProperty("os.name"));

  /** Whether native access is also enabled, so that the JVM does not warn. Guards optimizations. */
  public static final boolean IS_WELCOME =
      IS_LINUX && Libc.class.getModule().isNativeAccessEnabled();

  /**
   * Whether to attempt calls, even if the JVM then warns or denies them. A job that runs entirely
   * in one JVM needs none. Reading it links nothing.
   */
  public static final boolean IS_AVAILABLE =
      IS_WELCOME || (IS_LINUX && System.getProperty("turnout.np") == null);

  private static final String NO_ACCESS = "it needs java --enable-native-access=ALL-UNNAMED";

  private static final FunctionDescriptor DESCRIPTOR =
      FunctionDescriptor.of(
          JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

  private static final class CallHandle {
    static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(DESCRIPTOR);
  }

  private static final class ErrnoCallHandle {
    static final MethodHandle CALL =
        Linker.nativeLinker().downcallHandle(DESCRIPTOR, Linker.Option.captureCallState("errno"));
    static final long ERRNO =
        Linker.Option.captureStateLayout().byteOffset(PathElement.groupElement("errno"));
  }

  private final MemorySegment state = Arena.ofAuto().allocate(Linker.Option.captureStateLayout());

  /**
   * Requests native access, which makes the JVM warn unless it is enabled.
   *
   * @throws IOException if the C library cannot be called, with the reason
   */
  public static void requireAccess() throws IOException {
    if (!IS_AVAILABLE) {
      throw new IOException(IS_LINUX ? NO_ACCESS : "it needs Linux");
    } else if (!IS_WELCOME) {
      try {
        var _ = MemorySegment.NULL.reinterpret(0);
      } catch (RuntimeException e) { // IllegalCallerException, whose class need not be loaded
        throw new IOException(NO_ACCESS, e);
      }
    }
  }

  /** Finds a function, for {@link #call(MemorySegment, long, long, long, long, long, long)}. */
  public static MemorySegment function(String name) throws IOException {
    requireAccess();
    return Linker.nativeLinker()
        .defaultLookup()
        .find(name)
        .orElseThrow(() -> new IOException("the C library has no function " + name));
  }

  /** Calls without allocating; unused arguments are ignored. */
  public long call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) ErrnoCallHandle.CALL.invokeExact(function, state, a, b, c, d, e, f);
    } catch (RuntimeException | Error thrown) {
      throw thrown;
    } catch (Throwable thrown) {
      throw new LinkageError("a downcall threw", thrown);
    }
  }

  /** As {@link #call}, but faster, for a function of any library whose errno is not needed. */
  public static long invoke(
      MemorySegment function, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) CallHandle.CALL.invokeExact(function, a, b, c, d, e, f);
    } catch (RuntimeException | Error thrown) {
      throw thrown;
    } catch (Throwable thrown) {
      throw new LinkageError("a downcall threw", thrown);
    }
  }

  /**
   * Calls a function that fails by returning -1.
   *
   * @throws IOException if it does, with the {@code strerror} message
   */
  public long check(String name, long... arguments) throws IOException {
    long[] a = Arrays.copyOf(arguments, 6);
    long result = call(function(name), a[0], a[1], a[2], a[3], a[4], a[5]);
    if (result == -1 || result == 0xffffffffL) {
      throw new IOException(name + ": " + explainErrno());
    }
    return result;
  }

  /** The {@code strerror} message for {@link #errno}. */
  public String explainErrno() throws IOException {
    long message = call(function("strerror"), errno(), 0, 0, 0, 0, 0);
    return MemorySegment.ofAddress(message).reinterpret(1024).getString(0);
  }

  /** The {@code errno} of the last call. */
  public int errno() {
    return state.get(JAVA_INT, ErrnoCallHandle.ERRNO);
  }
}
