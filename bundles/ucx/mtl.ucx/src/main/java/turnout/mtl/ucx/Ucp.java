package turnout.mtl.ucx;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.Map;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.data.RawMemory;
import turnout.libc.Libc;

/** Loads and calls libucp, with its signal handlers and memory hooks disabled. */
record Ucp(SymbolLookup symbols) {
  static final MemorySegment MEMORY = RawMemory.all();

  /**
   * UCX reads these variables when it is loaded, and has no API for them. The JVM uses SIGSEGV, so
   * UCX must not handle it. Without its memory hooks, UCX caches no registration after a transfer.
   */
  private static final Map<String, String> FORCED_ENVIRONMENT =
      Map.of(
          "UCX_HANDLE_ERRORS", "none",
          "UCX_ERROR_SIGNALS", "",
          "UCX_DEBUG_SIGNO", "0",
          "UCX_MEM_EVENTS", "no",
          "UCX_MEM_MMAP_HOOK_MODE", "none",
          "UCX_MEM_MALLOC_HOOKS", "no",
          "UCX_MEM_MALLOC_RELOC", "no",
          "UCX_MEMTYPE_CACHE", "no");

  /** Loads the library permanently, since it starts threads and registers exit handlers. */
  static Ucp load(String library) {
    Libc libc = new Libc();
    try (Arena arena = Arena.ofConfined()) {
      for (var entry : FORCED_ENVIRONMENT.entrySet()) {
        libc.check(
            "setenv",
            allocateString(arena, entry.getKey()),
            allocateString(arena, entry.getValue()),
            1);
      }
      // Not overwritten if set. At its default level, UCX warns of each receive posted at exit.
      libc.check(
          "setenv", allocateString(arena, "UCX_LOG_LEVEL"), allocateString(arena, "error"), 0);
      return new Ucp(SymbolLookup.libraryLookup(library, Arena.global()));
    } catch (IOException | IllegalArgumentException e) {
      throw new TurnoutException(
          ErrorClass.OTHER,
          "mtl.ucx cannot load %s. Install UCX (Debian's libucx0), set mtl_ucx_library to its path, or use --mca pml ob1."
              .formatted(library),
          e);
    }
  }

  static long allocateString(Arena arena, String text) {
    return arena.allocateFrom(text).address();
  }

  MemorySegment findFunction(String name) {
    return symbols
        .find(name)
        .orElseThrow(
            () ->
                new TurnoutException(
                    ErrorClass.OTHER,
                    "The UCX library has no function %s. mtl.ucx needs version 1.10 or newer."
                        .formatted(name)));
  }

  /** Calls a function by name, which is too slow for the hot path. */
  long call(String name, long... arguments) {
    long[] a = Arrays.copyOf(arguments, 6);
    return Libc.invoke(findFunction(name), a[0], a[1], a[2], a[3], a[4], a[5]);
  }

  /** Calls a function that returns a one-byte status, and throws unless that is UCS_OK. */
  void callChecked(String name, long... arguments) {
    byte status = (byte) call(name, arguments);
    if (status != Abi.UCS_OK) {
      throw newError(name, status);
    }
  }

  TurnoutException newError(String action, byte status) {
    return new TurnoutException(
        ErrorClass.OTHER,
        "UCX failed in %s: %s. Check UCX_TLS and UCX_NET_DEVICES, or set UCX_LOG_LEVEL=info to see more."
            .formatted(action, MEMORY.getString(call("ucs_status_string", status))));
  }
}
