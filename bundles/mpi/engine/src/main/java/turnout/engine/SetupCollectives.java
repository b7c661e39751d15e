package turnout.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;
import turnout.coll.CollectiveType;
import turnout.data.Datatype;
import turnout.data.Op;

/** Runs the small collectives that set up topologies, windows and files. */
record SetupCollectives(Communicator communicator) {
  /** Runs {@code action}. If it fails on any rank, the others throw the lowest rank's error. */
  void runOnAll(Runnable action) {
    TurnoutException failure = null;
    try {
      action.run();
    } catch (TurnoutException e) {
      failure = e;
    } catch (RuntimeException | OutOfMemoryError e) {
      ErrorClass kind = e instanceof OutOfMemoryError ? ErrorClass.NO_MEM : ErrorClass.OTHER;
      failure = new TurnoutException(kind, e.toString(), e);
    }
    int[] first = {failure == null ? Integer.MAX_VALUE : communicator.rank()};
    communicator.allReduce(first, first, 1, Datatype.INT, Op.MIN);
    if (first[0] == Integer.MAX_VALUE) {
      return;
    }
    MessageWriter local = new MessageWriter();
    if (failure != null) {
      local.putInt(failure.errorClass().ordinal()).putString(String.valueOf(failure.getMessage()));
    }
    MessageReader error = new MessageReader(allGather(local.toBytes())[first[0]]);
    ErrorClass kind = error.getEnum(ErrorClass.values());
    throw failure != null
        ? failure
        : Errors.of(kind, "On rank %d: %s", first[0], error.getString());
  }

  /** As {@link #runOnAll}, and returns this rank's result. */
  <T> T callOnAll(Supplier<T> action) {
    List<T> result = new ArrayList<>();
    runOnAll(() -> result.add(action.get()));
    return result.getFirst();
  }

  /** Runs {@code action} on rank 0 after a barrier, and broadcasts its result or error. */
  long callOnRoot(LongSupplier action) {
    long[] result = new long[1];
    communicator.barrier();
    runOnAll(() -> result[0] = communicator.rank() == 0 ? action.getAsLong() : 0);
    communicator.broadcast(result, 1, Datatype.LONG, 0);
    return result[0];
  }

  /** Throws on every rank unless all pass the same {@code value}. */
  void requireSame(long value, String name) {
    long[] min = {value, ~value};
    communicator.allReduce(min, min, 2, Datatype.LONG, Op.MIN);
    if (min[0] != ~min[1]) {
      throw Errors.of(ErrorClass.NOT_SAME, "The ranks differ in %s. All need the same.", name);
    }
  }

  long[] allGather(long local) {
    long[] all = new long[communicator.size()];
    communicator.allGather(new long[] {local}, all, 1, Datatype.LONG);
    return all;
  }

  byte[][] allGather(byte[] local) {
    long[] lengths = allGather(local.length);
    int maxLength = (int) Arrays.stream(lengths).max().orElse(0);
    byte[] padded = new byte[maxLength * lengths.length];
    communicator.allGather(Arrays.copyOf(local, maxLength), padded, maxLength, Datatype.BYTE);
    byte[][] all = new byte[lengths.length][];
    Arrays.setAll(
        all, r -> Arrays.copyOfRange(padded, r * maxLength, r * maxLength + (int) lengths[r]));
    return all;
  }

  /** Sends {@code outgoing[r]} to each rank r, and returns the array received from each. */
  int[][] allToAll(int[][] outgoing) {
    int[] sent = Arrays.stream(outgoing).mapToInt(array -> array.length).toArray();
    int[] received = new int[sent.length];
    communicator.allToAll(sent, received, 1, Datatype.INT);
    int[] from = toDisplacements(sent);
    int[] to = toDisplacements(received);
    int[] out = Arrays.stream(outgoing).flatMapToInt(IntStream::of).toArray();
    int[] in = new int[to[sent.length]];
    CollectiveArgument send = CollectiveArgument.ofVarying(out, 0, sent, from, Datatype.INT);
    CollectiveArgument receive = CollectiveArgument.ofVarying(in, 0, received, to, Datatype.INT);
    communicator.collectives().run(CollectiveType.ALLTOALLV, send, receive, null, 0);
    int[][] incoming = new int[sent.length][];
    Arrays.setAll(incoming, rank -> Arrays.copyOfRange(in, to[rank], to[rank + 1]));
    return incoming;
  }

  /** Sends {@code values} to one rank, and returns the array received from each. Collective. */
  int[][] sendTo(int rank, int[] values) {
    int[][] outgoing = new int[communicator.size()][0];
    outgoing[rank] = values;
    return allToAll(outgoing);
  }

  private static int[] toDisplacements(int[] counts) {
    int[] offsets = new int[counts.length + 1];
    for (int i = 0; i < counts.length; i++) {
      offsets[i + 1] = offsets[i] + counts[i];
    }
    return offsets;
  }
}
