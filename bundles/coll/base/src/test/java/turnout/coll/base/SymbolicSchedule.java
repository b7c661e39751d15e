package turnout.coll.base;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import turnout.coll.Schedule;

/**
 * Records one rank's steps and runs them on symbolic memory. A word's value is the list of the
 * input words that were reduced into it, in operand order. Reading an unwritten word fails.
 */
final class SymbolicSchedule implements Schedule {
  static final int WORD = Long.BYTES;
  static final long IN = 1L << 40;
  static final long OUT = 2 * IN;

  record Send(int peer, long address, long bytes, BitSet predecessors) {}

  record Receive(int peer, long bytes, Consumer<List<List<Long>>> store) {}

  /** The ranks whose entry into the collective happens before this rank's next step. */
  final BitSet predecessors = new BitSet();

  final List<Send> pendingSends = new ArrayList<>();
  final List<Receive> pendingReceives = new ArrayList<>();
  private final Map<Long, List<Long>> memory = new HashMap<>();

  /** A step returns false while it is blocked. */
  private final Queue<BooleanSupplier> steps = new ArrayDeque<>();

  private final boolean isCommutative;
  private long lastScratch = OUT;

  SymbolicSchedule(boolean isCommutative) {
    this.isCommutative = isCommutative;
  }

  /** Runs steps until one blocks, and returns whether all have run. */
  boolean runSteps() {
    while (!steps.isEmpty() && steps.element().getAsBoolean()) {
      steps.remove();
    }
    return steps.isEmpty();
  }

  List<List<Long>> read(long address, long bytes) {
    List<List<Long>> words = new ArrayList<>();
    for (long offset = 0; offset < bytes; offset += WORD) {
      List<Long> word = memory.get(address + offset);
      if (word == null) {
        throw new AssertionError("read of unwritten address %x".formatted(address + offset));
      }
      words.add(word);
    }
    return words;
  }

  void write(long address, List<List<Long>> words) {
    for (int i = 0; i < words.size(); i++) {
      memory.put(address + (long) i * WORD, words.get(i));
    }
  }

  @Override
  public void send(int peer, long from, long bytes) {
    addStep(() -> pendingSends.add(new Send(peer, from, bytes, (BitSet) predecessors.clone())));
  }

  @Override
  public void sendFresh(int peer, long from, long bytes) {
    send(peer, from, bytes);
  }

  @Override
  public void sendEarly(int peer, long from, long bytes) {
    send(peer, from, bytes);
  }

  @Override
  public void receive(int peer, long to, long bytes) {
    addStep(() -> pendingReceives.add(new Receive(peer, bytes, words -> write(to, words))));
  }

  @Override
  public void receiveAndReduce(int peer, boolean peerFirst, long operand, long to, long bytes) {
    Consumer<List<List<Long>>> store =
        words -> {
          List<List<Long>> local = read(operand, bytes);
          write(to, peerFirst ? combine(words, local) : combine(local, words));
        };
    addStep(() -> pendingReceives.add(new Receive(peer, bytes, store)));
  }

  @Override
  public void reduce(long left, long right, long to, long bytes) {
    addStep(() -> write(to, combine(read(left, bytes), read(right, bytes))));
  }

  @Override
  public void copy(long from, long to, long bytes) {
    if (from != to) {
      addStep(() -> write(to, read(from, bytes)));
    }
  }

  @Override
  public void await() {
    steps.add(() -> pendingSends.isEmpty() && pendingReceives.isEmpty());
  }

  @Override
  public void awaitReceives() {
    steps.add(pendingReceives::isEmpty);
  }

  @Override
  public long scratch(long bytes) {
    lastScratch += IN;
    return lastScratch;
  }

  @Override
  public boolean isCommutative() {
    return isCommutative;
  }

  @Override
  public long unit() {
    return WORD;
  }

  private void addStep(Runnable step) {
    steps.add(
        () -> {
          step.run();
          return true;
        });
  }

  private List<List<Long>> combine(List<List<Long>> left, List<List<Long>> right) {
    List<List<Long>> words = new ArrayList<>();
    for (int i = 0; i < left.size(); i++) {
      Stream<Long> operands = Stream.concat(left.get(i).stream(), right.get(i).stream());
      words.add((isCommutative ? operands.sorted() : operands).toList());
    }
    return words;
  }
}
