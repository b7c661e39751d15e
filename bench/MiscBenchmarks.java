import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.Status;
import mpi.UserFunction;

/** Benchmarks less common calls between two ranks, as misc_benchmarks.h does. */
final class MiscBenchmarks {
  private static final int LINE_BYTES = BenchmarkTimer.CACHE_LINE_BYTES;

  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank = world.getRank();
  private final int peer = 1 - rank;
  private final Random random = new Random(rank);

  MiscBenchmarks() throws MPIException {}

  /** An allreduce with a user-defined sum. */
  BenchmarkTimer.Case createUserOp(int count, boolean isTouched) {
    double[] out = new double[count];
    double[] in = new double[count];
    UserFunction sum =
        new UserFunction() {
          @Override
          public void call(Object addends, Object sums, int length, Datatype type) {
            for (int i = 0; i < length; i++) ((double[]) sums)[i] += ((double[]) addends)[i];
          }
        };
    Op op = new Op(sum, true);
    return new BenchmarkTimer.Case(
        1,
        i -> {
          out[count - 1] = i;
          if (isTouched) for (int k = 0; k < count; k += LINE_BYTES / Double.BYTES) out[k] = i;
          world.allReduce(out, in, count, MPI.DOUBLE, op);
          if (isTouched)
            for (int k = 0; k < count; k += LINE_BYTES / Double.BYTES)
              BenchmarkTimer.check(in[k] == 2.0 * i);
          BenchmarkTimer.check(in[count - 1] == 2.0 * i);
        });
  }

  /** A logical or of random booleans. */
  BenchmarkTimer.Case createFlags(int count, boolean isTouched) {
    boolean[] out = new boolean[count];
    boolean[] in = new boolean[count];
    for (int i = 0; i < count; i++) out[i] = random.nextBoolean();
    return new BenchmarkTimer.Case(
        1,
        i -> {
          out[count - 1] = i % 3 == rank;
          if (isTouched) for (int k = 0; k < count; k += LINE_BYTES) out[k] = i % 3 == rank;
          world.allReduce(out, in, count, MPI.BOOLEAN, MPI.LOR);
          if (isTouched)
            for (int k = 0; k < count; k += LINE_BYTES) BenchmarkTimer.check(in[k] == (i % 3 < 2));
          BenchmarkTimer.check(in[count - 1] == (i % 3 < 2));
        });
  }

  /** A MINLOC reduction of random pairs of ints. */
  BenchmarkTimer.Case createMinLoc(int pairs, boolean isTouched) {
    int[] out = random.ints(2L * pairs).toArray();
    int[] in = new int[2 * pairs];
    int stride = isTouched ? LINE_BYTES / Integer.BYTES : out.length;
    for (int k = 0; k < out.length; k += stride) out[k + 1] = rank;
    return new BenchmarkTimer.Case(
        1,
        i -> {
          for (int k = 0; k < out.length; k += stride) out[k] = (i + rank) % 2;
          world.allReduce(out, in, pairs, MPI.INT2, MPI.MINLOC);
          for (int k = 0; k < in.length; k += stride) BenchmarkTimer.check(in[k + 1] == i % 2);
        });
  }

  /** {@code count} one-byte messages each way, whose receives are waited for one at a time. */
  BenchmarkTimer.Case createWaitAny(int count) {
    ByteBuffer out = MPI.newByteBuffer(1);
    ByteBuffer whole = MPI.newByteBuffer(count);
    ByteBuffer[] in = new ByteBuffer[count];
    Arrays.setAll(in, tag -> whole.slice(tag, 1));
    Request[] requests = new Request[count];
    return new BenchmarkTimer.Case(
        count,
        i -> {
          out.put(0, (byte) i);
          for (int t = 0; t < count; t++) requests[t] = world.iRecv(in[t], 1, MPI.BYTE, peer, t);
          for (int t = 0; t < count; t++) world.send(out, 1, MPI.BYTE, peer, t);
          for (int t = 0; t < count; t++) {
            BenchmarkTimer.check(whole.get(Request.waitAny(requests)) == (byte) i);
          }
        });
  }

  /** A ping-pong in which the receiver first probes for any message. */
  BenchmarkTimer.Case createProbe(int bytes) {
    byte[] payload = new byte[bytes];
    return new BenchmarkTimer.Case(
        2,
        i -> {
          if (rank == 0) {
            payload[0] = (byte) i;
            world.send(payload, bytes, MPI.BYTE, peer, 0);
          }
          Status status = world.probe(MPI.ANY_SOURCE, MPI.ANY_TAG);
          world.recv(
              payload, status.getCount(MPI.BYTE), MPI.BYTE, status.getSource(), status.getTag());
          if (rank == 1) world.send(payload, bytes, MPI.BYTE, peer, 0);
          BenchmarkTimer.check(payload[0] == (byte) i);
        });
  }
}
