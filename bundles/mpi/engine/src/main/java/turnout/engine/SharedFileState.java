package turnout.engine;

import java.lang.foreign.MemorySegment;
import turnout.data.BasicType;
import turnout.data.Data;
import turnout.data.Op;
import turnout.osc.ExtentList;
import turnout.osc.Osc;
import turnout.progress.Progress;

/** Holds a file's shared pointer and atomicity lock, in a window of one long on rank 0. */
final class SharedFileState {
  private static final ExtentList POINTER = ExtentList.of(0, Long.BYTES);

  private final Progress progress;
  private final turnout.osc.Window window;

  /** Collective. */
  SharedFileState(Communicator communicator, Osc osc, long pointer) {
    progress = communicator.progress();
    MemorySegment memory = MemorySegment.ofArray(new long[] {pointer});
    window = WindowMembers.open(communicator, osc, memory, Osc.Flavor.FIXED);
  }

  /** Advances the pointer, and returns its previous value. */
  long getAndAdd(long delta) {
    return update(delta, Op.SUM);
  }

  long getAndSet(long pointer) {
    return update(pointer, Op.REPLACE);
  }

  void lock(boolean isExclusive) {
    progress.runLocked(() -> window.lock(0, isExclusive));
  }

  void unlock() {
    progress.runLocked(() -> window.unlock(0));
  }

  /** Collective. */
  void close() {
    progress.runLocked(window::free);
  }

  private long update(long operand, Op op) {
    long[] previous = new long[1];
    Data origin = new Data().set(MemorySegment.ofArray(new long[] {operand}));
    Data result = new Data().set(MemorySegment.ofArray(previous));
    progress.runLocked(
        () -> {
          window.accumulate(origin, result, 0, POINTER, BasicType.LONG, op);
          window.flush(0);
        });
    return previous[0];
  }
}
