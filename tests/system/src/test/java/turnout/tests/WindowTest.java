package turnout.tests;

import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INFO_NULL;
import static mpi.MPI.INT;
import static mpi.MPI.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static turnout.tests.MpiAssertions.assertFails;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import turnout.junit.MpiTest;

@MpiTest(ranks = 3)
@Tag("threads")
class WindowTest {
  private int rank;
  private int size;
  private int next;
  private int previous;

  @BeforeEach
  void initRanks() throws MPIException {
    rank = COMM_WORLD.getRank();
    size = COMM_WORLD.getSize();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
  }

  @Test
  void fencesCompletePutsAndGetsOnEveryKindOfMemory() throws MPIException {
    int n = 50_000;
    IntBuffer direct =
        ByteBuffer.allocateDirect(4 * n).order(ByteOrder.nativeOrder()).asIntBuffer();
    IntBuffer bigEndian = ByteBuffer.allocateDirect(4 * n).asIntBuffer();
    for (IntBuffer memory :
        List.of(MPI.newIntBuffer(n), direct, IntBuffer.allocate(n), bigEndian)) {
      Win win = new Win(memory, n, 1, INFO_NULL, COMM_WORLD);
      for (int count : new int[] {0, 1, 1000, n - 1}) {
        int[] readBack = new int[count];
        win.fence(0);
        win.put(createValues(rank + count, count), count, INT, next, 1, count, INT);
        win.put(new int[1], 1, INT, MPI.PROC_NULL, 0, 1, INT);
        win.fence(0);
        win.get(readBack, count, INT, next, 1, count, INT);
        win.fence(MPI.MODE_NOSUCCEED);
        assertThat(readBack).isEqualTo(createValues(rank + count, count));
        assertThat(toArray(memory.slice(1, count)))
            .isEqualTo(createValues(previous + count, count));
      }
      win.free();
    }
  }

  @Test
  void derivedTypesWorkOnBothSides() throws MPIException {
    IntBuffer memory = MPI.newIntBuffer(9);
    Win win = new Win(memory, 9, 1, INFO_NULL, COMM_WORLD);
    Datatype column = Datatype.createVector(3, 1, 3, INT);
    Datatype evens = Datatype.createVector(3, 1, 2, INT);
    column.commit();
    evens.commit();
    int[] readBack = {-1, -1, -1, -1, -1};
    win.fence(0);
    win.put(new int[] {1, 0, 2, 0, 3}, 1, evens, next, 1, 1, column);
    win.fence(0);
    win.accumulate(new int[] {10, 20, 30}, 3, INT, next, 1, 1, column, MPI.SUM);
    win.fence(0);
    win.get(readBack, 1, evens, next, 1, 1, column);
    win.fence(0);
    assertThat(toArray(memory)).containsExactly(0, 11, 0, 0, 22, 0, 0, 33, 0);
    assertThat(readBack).containsExactly(11, -1, 22, -1, 33);
    win.free();
  }

  @Test
  void atomicsFetchEachValueOnce() throws MPIException {
    LongBuffer memory = MPI.newLongBuffer(2);
    Win win = new Win(memory, 2, 1, INFO_NULL, COMM_WORLD);
    long[] fetched = new long[1];
    long[] totals = new long[2];
    win.lockAll(0);
    for (int i = 0; i < 50; i++) {
      win.fetchAndOp(new long[] {1}, fetched, LONG, 0, 0, MPI.SUM);
      win.flush(0);
      totals[0] += fetched[0];
    }
    win.compareAndSwap(new long[] {rank + 1}, new long[] {0}, fetched, LONG, 0, 1);
    win.flushLocalAll();
    totals[1] = fetched[0] == 0 ? 1 : 0;
    COMM_WORLD.allReduce(totals, 2, LONG, MPI.SUM);
    win.fetchAndOp((LongBuffer) null, MPI.newLongBuffer(1), LONG, 0, 0, MPI.NO_OP);
    win.getAccumulate((Object) null, 0, LONG, fetched, 1, LONG, 0, 0, 1, LONG, MPI.NO_OP);
    win.unlockAll();
    long n = 50L * size;
    assertThat(totals).containsExactly(n * (n - 1) / 2, 1);
    assertThat(fetched).containsExactly(n);
    win.free();
  }

  @Test
  void exclusiveLocksWorkWithAPassiveTarget() throws MPIException {
    IntBuffer memory = MPI.newIntBuffer(1);
    Win win = new Win(memory, 1, 1, INFO_NULL, COMM_WORLD);
    int[] value = new int[1];
    for (int i = 0; rank != 0 && i < 20; i++) {
      win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
      win.rGet(value, 1, INT, 0, 0, 1, INT).waitFor();
      value[0]++;
      win.put(value, 1, INT, 0, 0, 1, INT);
      win.unlock(0);
    }
    while (rank == 0 && memory.get(0) != 20 * (size - 1)) {
      VarHandle.fullFence();
      Thread.yield();
    }
    win.free();
    assertThat(memory.get(0)).isEqualTo(rank == 0 ? 20 * (size - 1) : 0);
  }

  @Test
  void postStartCompleteAndWaitSynchronize() throws MPIException {
    IntBuffer memory = MPI.newIntBuffer(1);
    Win win = new Win(memory, 1, 1, INFO_NULL, COMM_WORLD);
    Group all = win.getGroup();
    for (int round = 0; round < 4; round++) {
      win.post(all.incl(new int[] {previous}), 0);
      win.start(all.incl(new int[] {next}), 0);
      win.put(new int[] {10 * round + rank}, 1, INT, next, 0, 1, INT);
      win.complete();
      if (round % 2 == 0) {
        win.waitFor();
      } else {
        while (!win.test()) {
          Thread.yield();
        }
      }
      assertThat(memory.get(0)).isEqualTo(10 * round + previous);
    }
    win.free();
  }

  @Test
  void requestsCompleteIntoConfinedMemory() throws MPIException {
    DoubleBuffer memory = MPI.newDoubleBuffer(2);
    Win win = new Win(memory, 2, 1, INFO_NULL, COMM_WORLD);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment two = arena.allocateFrom(ValueLayout.JAVA_DOUBLE, 1.5, 2.5);
      MemorySegment before = arena.allocate(16);
      MemorySegment after = arena.allocate(16);
      win.lock(MPI.LOCK_SHARED, next, MPI.MODE_NOCHECK);
      win.rPut(two, 2, DOUBLE, next, 0, 2, DOUBLE).waitFor();
      win.flush(next);
      Request.waitAll(
          new Request[] {
            win.rAccumulate(two, 2, DOUBLE, next, 0, 2, DOUBLE, MPI.PROD),
            win.rGetAccumulate(two, 2, DOUBLE, before, 2, DOUBLE, next, 0, 2, DOUBLE, MPI.REPLACE)
          });
      assertThat(before.toArray(ValueLayout.JAVA_DOUBLE)).containsExactly(2.25, 6.25);
      win.flush(next);
      win.get(after, 2, DOUBLE, next, 0, 2, DOUBLE);
      win.unlock(next);
      assertThat(after.toArray(ValueLayout.JAVA_DOUBLE)).containsExactly(1.5, 2.5);
    }
    win.free();
  }

  @Test
  void allocatedWindowsUseTheBaseIfLargeEnough() throws MPIException {
    for (int flavor : new int[] {Win.FLAVOR_PRIVATE, Win.FLAVOR_SHARED}) {
      for (IntBuffer base : List.of(MPI.newIntBuffer(8), MPI.newIntBuffer(2))) {
        Win win = new Win(8, 1, INFO_NULL, COMM_WORLD, base, flavor);
        win.fence(0);
        win.put(new int[] {rank + 1}, 1, INT, next, 1, 1, INT);
        win.fence(0);
        assertThat(win.getBuffer().getInt(4)).isEqualTo(previous + 1);
        assertThat(base.get(1)).isEqualTo(base.capacity() == 8 ? previous + 1 : 0);
        assertThat(win.getAttr(MPI.WIN_SIZE)).isEqualTo(32);
        assertThat(win.getAttr(MPI.WIN_DISP_UNIT)).isEqualTo(4);
        win.free();
      }
    }
  }

  @Test
  void sharedMemoryIsLoadedDirectlyUntilTheWindowIsFreed() throws MPIException {
    Win win = new Win(1, 1, INFO_NULL, COMM_WORLD, MPI.newIntBuffer(0), Win.FLAVOR_SHARED);
    ByteBuffer neighbour = win.sharedQuery(next);
    win.getBuffer().putInt(0, rank + 7);
    win.fence(0);
    assertThat(neighbour.getInt(0)).isEqualTo(next + 7);
    win.free();
    assertThatThrownBy(() -> neighbour.getInt(0)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void dynamicWindowsExposeOnlyAttachedRegions() throws MPIException {
    Win win = new Win(INFO_NULL, COMM_WORLD);
    win.setErrhandler(MPI.ERRORS_RETURN);
    IntBuffer first = MPI.newIntBuffer(4);
    IntBuffer second = MPI.newIntBuffer(4);
    win.attach(first, 4);
    win.attach(second, 4);
    long displacement = win.getDisplacement(second);
    assertFails(MPI.ERR_RMA_ATTACH, () -> win.attach(first, 2));
    win.fence(0);
    win.put(createValues(rank, 4), 4, INT, next, displacement, 4, INT);
    assertFails(MPI.ERR_RMA_RANGE, () -> win.put(createValues(9, 5), 5, INT, next, 0, 5, INT));
    win.fence(0);
    assertThat(toArray(first)).containsOnly(0);
    assertThat(toArray(second)).isEqualTo(createValues(previous, 4));
    win.detach(second);
    win.fence(0);
    assertFails(MPI.ERR_RMA_RANGE, () -> win.get(new int[1], 1, INT, next, displacement, 1, INT));
    win.free();
  }

  /** A linear search for each call would take 10^10 steps. */
  @Test
  void attachAndDetachScaleToManyRegions() throws MPIException {
    int regionCount = 100_000;
    Win win = new Win(INFO_NULL, MPI.COMM_SELF);
    win.setErrhandler(MPI.ERRORS_RETURN);
    IntBuffer memory = MPI.newIntBuffer(2 * regionCount);
    Object[] regions = new Object[rank == 0 ? regionCount : 2];
    for (int i = 0; i < regions.length; i++) {
      regions[i] = i % 2 == 0 ? memory.slice(2 * i, 2) : new int[2];
      win.attach(regions[i], 2);
    }
    assertFails(MPI.ERR_RMA_ATTACH, () -> win.attach(memory.slice(1, 2), 2));
    assertFails(MPI.ERR_RMA_ATTACH, () -> win.attach(regions[1], 1));
    assertFails(MPI.ERR_BASE, () -> win.detach(memory.slice(1, 1)));
    win.lockAll(0);
    for (int i = 0; i < regions.length; i += 2) {
      if (i % 100 == 0) {
        win.put(new int[] {i + 1}, 1, INT, 0, win.getDisplacement(regions[i]), 1, INT);
        win.flush(0);
        assertThat(memory.get(2 * i)).isEqualTo(i + 1);
      }
      win.detach(regions[i]);
    }
    win.unlockAll();
    for (int i = 0; i < regions.length; i += 2) {
      regions[i] = new int[32]; // too long for any gap
      win.attach(regions[i], 32);
    }
    for (Object region : regions) {
      win.detach(region);
    }
    win.attach(memory, 2);
    assertThat(win.getDisplacement(memory)).isZero();
    win.free();
  }

  @Test
  void stridedAccessSpansAttachedRegions() throws MPIException {
    Win win = new Win(INFO_NULL, COMM_WORLD);
    win.setErrhandler(MPI.ERRORS_RETURN);
    int[] first = new int[1];
    int[] second = new int[1];
    win.attach(first, 1);
    win.attach(second, 1);
    int stride = (int) win.getDisplacement(second) / Integer.BYTES;
    Datatype two = Datatype.createVector(2, 1, stride, INT);
    Datatype three = Datatype.createVector(3, 1, stride, INT);
    two.commit();
    three.commit();
    win.fence(0);
    win.put(new int[] {1, 2}, 2, INT, next, 0, 1, two);
    assertFails(MPI.ERR_RMA_RANGE, () -> win.put(new int[3], 3, INT, next, 0, 1, three));
    win.free();
    assertThat(List.of(first[0], second[0])).containsExactly(1, 2);
  }

  @Test
  void noLocksHintRejectsLocking() throws MPIException {
    Win win = new Win(new int[1], 1, 1, INFO_NULL, COMM_WORLD);
    assertThat(win.getInfo().get("no_locks")).isEqualTo("false");
    win.free();
    Info info = new Info();
    info.set("no_locks", "1");
    Win hinted = new Win(new int[1], 1, 1, info, COMM_WORLD);
    hinted.setErrhandler(MPI.ERRORS_RETURN);
    assertThat(hinted.getInfo().get("no_locks")).isEqualTo("true");
    assertFails(MPI.ERR_RMA_SYNC, "no_locks", () -> hinted.lock(MPI.LOCK_SHARED, next, 0));
    assertFails(MPI.ERR_RMA_SYNC, "no_locks", () -> hinted.lockAll(0));
    info.set("no_locks", "false");
    hinted.setInfo(info);
    hinted.lockAll(0);
    hinted.unlockAll();
    hinted.free();
  }

  @Test
  void invalidCallsFailAndLeaveMemoryUnchanged() throws MPIException {
    IntBuffer memory = MPI.newIntBuffer(8);
    Win win = new Win(memory, 4, 1, INFO_NULL, COMM_WORLD);
    win.setErrhandler(MPI.ERRORS_RETURN);
    int[] ones = {1, 1, 1, 1, 1};
    assertFails(MPI.ERR_RMA_SYNC, () -> win.put(ones, 1, INT, next, 0, 1, INT));
    assertFails(MPI.ERR_RMA_SYNC, () -> win.unlock(next));
    assertFails(MPI.ERR_RMA_SYNC, win::complete);
    assertFails(MPI.ERR_RMA_SYNC, win::waitFor);
    assertFails(MPI.ERR_LOCKTYPE, () -> win.lock(77, next, 0));
    win.fence(0);
    assertFails(MPI.ERR_RMA_RANGE, () -> win.put(ones, 5, INT, next, 0, 5, INT));
    assertFails(MPI.ERR_RMA_RANGE, () -> win.put(ones, 1, INT, next, Integer.MAX_VALUE, 1, INT));
    assertFails(MPI.ERR_RMA_RANGE, () -> win.accumulate(ones, 2, INT, next, 3, 2, INT, MPI.SUM));
    assertFails(MPI.ERR_DISP, () -> win.put(ones, 1, INT, next, -1, 1, INT));
    assertFails(MPI.ERR_RANK, () -> win.put(ones, 1, INT, size, 0, 1, INT));
    assertFails(MPI.ERR_BUFFER, () -> win.put(new int[1], 2, INT, next, 0, 2, INT));
    assertFails(MPI.ERR_TRUNCATE, () -> win.put(ones, 2, INT, next, 0, 1, INT));
    assertFails(MPI.ERR_BUFFER, () -> win.get(memory.asReadOnlyBuffer(), 1, INT, next, 0, 1, INT));
    assertFails(MPI.ERR_OP, () -> win.accumulate(ones, 1, INT, next, 0, 1, INT, MPI.MINLOC));
    win.fence(0);
    assertThat(toArray(memory)).containsOnly(0);
    win.free();
    assertFails(MPI.ERR_WIN, () -> win.fence(0));
  }

  @Test
  void namesAttributesAndHintsAreKept() throws MPIException {
    Info info = new Info();
    info.set("no_locks", "false");
    Win win = new Win(MPI.newByteBuffer(0), 0, 1, info, COMM_WORLD);
    int key = Win.createKeyval();
    win.setName("halo");
    win.setAttr(key, "value");
    assertThat(win.getName()).isEqualTo("halo");
    assertThat(win.getAttr(key)).isEqualTo("value");
    assertThat(win.getInfo().get("no_locks")).isEqualTo("false");
    win.deleteAttr(key);
    assertThat(win.getAttr(key)).isNull();
    Win.freeKeyval(key);
    win.free();
  }

  private static int[] createValues(int seed, int count) {
    return IntStream.range(0, count).map(i -> 31 * seed + i).toArray();
  }

  private static int[] toArray(IntBuffer buffer) {
    return IntStream.range(0, buffer.capacity()).map(buffer::get).toArray();
  }
}
