package turnout.tests;

import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;
import static mpi.MPI.MODE_CREATE;
import static mpi.MPI.MODE_RDWR;
import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.MpiAssertions.assertFails;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import turnout.junit.MpiTest;

@MpiTest(ranks = 3)
@Tag("threads")
class FileTest {
  private int rank;
  private int size;
  private Path path;
  private File file;

  @BeforeEach
  void open() throws MPIException {
    rank = COMM_WORLD.getRank();
    size = COMM_WORLD.getSize();
    long[] unique = {new Random().nextLong()};
    COMM_WORLD.bcast(unique, 1, MPI.LONG, 0);
    path = Path.of(System.getProperty("java.io.tmpdir"), "turnout-file-" + unique[0]);
    file =
        new File(COMM_WORLD, path.toString(), MODE_CREATE | MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
  }

  @AfterEach
  void close() throws MPIException {
    file.close();
    assertThat(path).doesNotExist();
  }

  @Test
  void viewsInterleaveTheRanks() throws Exception {
    Datatype interleavedType = Datatype.createResized(INT, 0, 4 * size);
    interleavedType.commit();
    file.setView(4L * rank, INT, interleavedType, "native");
    assertThat(file.writeAll(new int[] {rank, rank + 3}, 2, INT).getCount(INT)).isEqualTo(2);
    file.writeAllBegin(new int[] {rank + 6}, 1, INT);
    file.writeAllEnd(null);
    file.sync();
    assertThat(readFileContents()).isEqualTo(IntStream.range(0, 9).toArray());
    assertThat(file.getPosition()).isEqualTo(3);
    assertThat(file.getByteOffset(2)).isEqualTo(4L * (rank + 6));
    assertThat(file.getView().getFileType()).isSameAs(interleavedType);

    int[] rest = {-1, -1, -1};
    file.seek(-2, MPI.SEEK_END);
    assertThat(file.read(rest, 3, INT).getCount(INT)).isEqualTo(2);
    assertThat(rest).containsExactly(rank + 3, rank + 6, -1);
    assertThat(file.getPosition()).isEqualTo(3);
  }

  @Test
  void randomViewsMatchANaiveModel() throws Exception {
    for (int seed = rank; seed < 90; seed += size) {
      Random random = new Random(seed);
      int[] used = IntStream.range(0, 12).filter(i -> i == 5 || random.nextBoolean()).toArray();
      int extent = 12 + random.nextInt(3);
      int[] ones = IntStream.of(used).map(_ -> 1).toArray();
      Datatype fileType =
          Datatype.createResized(Datatype.createIndexed(ones, used, INT), 0, 4 * extent);
      int skip = random.nextInt(5);
      int offset = random.nextInt(30);
      int count = random.nextInt(200);
      int stride = 1 + random.nextInt(3);
      Datatype memoryType = Datatype.createVector(count, 1, stride, INT);
      fileType.commit();
      memoryType.commit();
      int[] memory = random.ints((long) count * stride).toArray();
      int[] model = new int[0];
      int[] expected = new int[memory.length];
      for (int i = 0; i < count; i++) {
        int index = skip + (offset + i) / used.length * extent + used[(offset + i) % used.length];
        model = Arrays.copyOf(model, index + 1);
        model[index] = expected[i * stride] = memory[i * stride];
      }
      boolean isExternal = random.nextBoolean();
      Path rankPath = Path.of(path + "-" + rank);
      File rankFile =
          new File(
              COMM_SELF, rankPath.toString(), MODE_CREATE | MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
      rankFile.setView(4L * skip, INT, fileType, isExternal ? "external32" : "native");
      rankFile.writeAt(offset, memory, 1, memoryType);
      int[] readBack = new int[memory.length];
      rankFile.iReadAt(offset, readBack, 1, memoryType).waitFor();
      rankFile.seek(0, MPI.SEEK_END);

      assertThat(readInts(rankPath, isExternal ? ByteOrder.BIG_ENDIAN : ByteOrder.nativeOrder()))
          .as("seed %d", seed)
          .isEqualTo(model);
      assertThat(readBack).isEqualTo(expected);
      assertThat(rankFile.getPosition()).isEqualTo(count == 0 ? 0 : offset + count);
      rankFile.close();
    }
  }

  @Test
  void sharedFilePointerSupportsOrderedAndInterleavedWrites() throws Exception {
    file.setView(0, INT, INT, "native");
    int[] rankValues = new int[rank + 1];
    Arrays.fill(rankValues, rank);
    file.writeOrdered(rankValues, rankValues.length, INT);
    for (int i = 0; i < 10; i++) {
      file.iWriteShared(IntBuffer.wrap(new int[] {100 + 10 * rank + i}), 1, INT).waitFor();
    }
    file.sync();
    int[] all = readFileContents();
    assertThat(all).startsWith(0, 1, 1, 2, 2, 2);
    assertThat(Arrays.copyOfRange(all, 6, all.length))
        .containsExactlyInAnyOrder(IntStream.range(100, 130).toArray());
    assertThat(file.getPositionShared()).isEqualTo(36);

    file.seekShared(-36, MPI.SEEK_CUR);
    int[] readBack = new int[rank + 1];
    file.readOrderedBegin(readBack, readBack.length, INT);
    assertThat(file.readOrderedEnd(readBack).getCount(INT)).isEqualTo(readBack.length);
    assertThat(readBack).isEqualTo(rankValues);
  }

  @Test
  void largeNonblockingWritesRunConcurrently() throws Exception {
    int n = 1_500_000;
    int[] values = new Random(rank).ints(n).toArray();
    IntBuffer direct = MPI.newIntBuffer(n);
    file.seek(4L * n * rank, MPI.SEEK_SET);
    Request.waitAll(
        new Request[] {
          file.iWrite(values, 7, INT),
          file.iWriteAll(IntBuffer.wrap(values).slice(7, n - 7), n - 7, INT)
        });
    file.readAtAll(4L * n * rank, direct, n, INT);
    assertThat(direct.mismatch(IntBuffer.wrap(values))).isEqualTo(-1);
  }

  @Test
  void atomicWritesAreNeverPartiallyVisible() throws Exception {
    Datatype stridedType = Datatype.createResized(INT, 0, 8);
    stridedType.commit();
    file.setView(0, INT, stridedType, "native");
    file.setAtomicity(true);
    assertThat(file.getAtomicity()).isTrue();
    int[] values = new int[200];
    for (int i = 0; i < 15; i++) {
      Arrays.fill(values, 100 * rank + i);
      file.writeAt(0, values, values.length, INT);
      file.readAt(0, values, values.length, INT);
      assertThat(values).containsOnly(values[0]);
    }
  }

  @Test
  void external32ByteSwapsEachStructField() throws Exception {
    Datatype record =
        Datatype.createStruct(
            new int[] {1, 1, 1},
            new int[] {0, 8, 16},
            new Datatype[] {MPI.SHORT, MPI.DOUBLE, MPI.FLOAT_COMPLEX});
    record.commit();
    ByteBuffer memory = MPI.newByteBuffer(24);
    memory.putShort(0, (short) 258).putDouble(8, 1.5).putFloat(16, 2).putFloat(20, 3);
    file.setView(18L * rank, BYTE, BYTE, "external32");
    file.writeAll(memory, 1, record);
    ByteBuffer expected = ByteBuffer.allocate(18).putShort((short) 258).putDouble(1.5);
    assertThat(Files.readAllBytes(path)).startsWith(expected.putFloat(2).putFloat(3).array());
    ByteBuffer readBack = MPI.newByteBuffer(24);
    file.readAt(0, readBack, 1, record);
    assertThat(readBack).isEqualTo(memory);
  }

  @Test
  void ioSucceedsWhenInterruptedAndWithConfinedMemory() throws Exception {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment readBack = arena.allocateFrom(ValueLayout.JAVA_INT, -1, -1);
      Thread.currentThread().interrupt();
      file.writeAtAll(4L * rank, arena.allocateFrom(ValueLayout.JAVA_INT, rank + 5), 1, INT);
      file.sync();
      file.readAt(8, readBack, 2, INT);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(readBack.toArray(ValueLayout.JAVA_INT)).containsExactly(7, -1);
    }
    assertThat(file.getSize()).isEqualTo(12);
  }

  @Test
  void resizingSetsTheSizeAndAppendPosition() throws Exception {
    file.setSize(100);
    file.preallocate(40);
    assertThat(file.getSize()).isEqualTo(100);
    file.setSize(8);
    file.preallocate(20);
    File reopened = new File(COMM_WORLD, path.toString(), MPI.MODE_WRONLY | MPI.MODE_APPEND);
    assertThat(reopened.getPosition()).isEqualTo(20);
    assertThat(reopened.getPositionShared()).isEqualTo(20);
    assertFails(MPI.ERR_ACCESS, () -> reopened.read(new byte[1], 1, BYTE));
    reopened.close();
  }

  @Test
  void everyRankGetsTheErrorClass() throws Exception {
    String name = path.toString();
    assertFails(MPI.ERR_NO_SUCH_FILE, () -> new File(COMM_WORLD, name + "x", MPI.MODE_RDONLY));
    assertFails(
        MPI.ERR_NO_SUCH_FILE,
        () -> new File(COMM_WORLD, rank == 2 ? name + "x" : name, MPI.MODE_RDONLY));
    assertFails(
        MPI.ERR_FILE_EXISTS,
        () -> new File(COMM_WORLD, name, MODE_CREATE | MPI.MODE_EXCL | MODE_RDWR));
    assertFails(MPI.ERR_AMODE, () -> new File(COMM_WORLD, name, MODE_CREATE | MPI.MODE_RDONLY));
    assertFails(MPI.ERR_NO_SUCH_FILE, () -> File.delete(name + "x"));
    assertFails(MPI.ERR_UNSUPPORTED_DATAREP, () -> file.setView(0, INT, INT, "ebcdic"));
    assertFails(MPI.ERR_TYPE, () -> file.setView(0, INT, BYTE, "native"));
    assertFails(MPI.ERR_ARG, () -> file.seek(-1, MPI.SEEK_SET));
    assertFails(MPI.ERR_BUFFER, () -> file.write(new int[1], 2, INT));
    assertFails(MPI.ERR_REQUEST, () -> file.readAllEnd(new int[1]));
    File readOnly = new File(COMM_WORLD, name, MPI.MODE_RDONLY);
    assertFails(MPI.ERR_READ_ONLY, () -> readOnly.write(new int[1], 1, INT));
    readOnly.close();
    assertFails(MPI.ERR_FILE, readOnly::getSize);
    assertThat(file.getSize()).isZero();
  }

  private int[] readFileContents() throws IOException {
    return readInts(path, ByteOrder.nativeOrder());
  }

  private static int[] readInts(Path path, ByteOrder order) throws IOException {
    IntBuffer all = ByteBuffer.wrap(Files.readAllBytes(path)).order(order).asIntBuffer();
    return IntStream.range(0, all.capacity()).map(all::get).toArray();
  }
}
