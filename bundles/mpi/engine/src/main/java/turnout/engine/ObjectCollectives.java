package turnout.engine;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.coll.CollectiveBuffer;
import turnout.coll.CollectiveType;
import turnout.data.Datatype;

/**
 * Runs blocking collectives of objects on an intracommunicator, in two phases: the lengths of the
 * serialised blocks, and then their bytes. Layouts are as {@link ObjectArraySlice} describes.
 */
public final class ObjectCollectives {
  /** The length that a rank sends for its blocks if it cannot serialise them. */
  private static final int FAILED = -1;

  private ObjectCollectives() {}

  /** Contiguous serialised blocks, or the error that prevented serialisation. */
  private record Outgoing(byte[] bytes, int[] lengths, @Nullable TurnoutException error) {
    /** Does not throw, because the peers wait for this rank's lengths. */
    static Outgoing serialize(ObjectArraySlice... blocks) {
      int[] lengths = new int[blocks.length];
      try {
        if (blocks.length == 1) {
          byte[] bytes = blocks[0].serialize();
          return new Outgoing(bytes, new int[] {bytes.length}, null);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int i = 0; i < blocks.length; i++) {
          byte[] block = blocks[i].serialize();
          bytes.writeBytes(block);
          lengths[i] = block.length;
        }
        return new Outgoing(bytes.toByteArray(), lengths, null);
      } catch (RuntimeException | Error e) {
        Arrays.fill(lengths, FAILED);
        TurnoutException failure =
            e instanceof TurnoutException error
                ? error
                : new TurnoutException(ErrorClass.TYPE, "Serialising an object threw " + e, e);
        return new Outgoing(new byte[0], lengths, failure);
      }
    }

    /** Throws if this rank, or one that sent {@code receivedLengths}, could not serialise. */
    void checkSerialization(int[] receivedLengths) {
      if (error != null) {
        throw error;
      }
      if (Arrays.stream(receivedLengths).anyMatch(length -> length == FAILED)) {
        throw Errors.of(
            ErrorClass.TYPE,
            "Another rank could not serialise its objects for this collective. All of each object must be Serializable.");
      }
    }
  }

  /** Runs a broadcast, gather, scatter or all-to-all. */
  public static void transfer(
      Communicator communicator,
      CollectiveType kind,
      CollectiveArgument send,
      CollectiveArgument receive,
      int root) {
    CollectiveCalls calls = communicator.collectives();
    if (kind == CollectiveType.BCAST) {
      broadcast(communicator, sliceBlocks(receive, 1)[0], root);
      return;
    }
    int sendBlocks = calls.isSender(kind, root) ? calls.countSendBlocks(kind) : 0;
    int receiveBlocks = calls.isReceiver(kind, root) ? calls.countReceiveBlocks(kind, true) : 0;
    ObjectArraySlice[] out = sliceBlocks(send, sendBlocks);
    exchange(communicator, kind, out, sliceBlocks(receive, receiveBlocks), root);
  }

  /**
   * Runs a reduction, scan or reduce-scatter, in rank order.
   *
   * @param counts for a reduce-scatter, each rank's result count; otherwise a single count
   * @param function computes {@code inOut = in op inOut} over two arrays of the send buffer's class
   */
  public static void reduce(
      Communicator communicator,
      CollectiveType kind,
      CollectiveArgument send,
      CollectiveArgument receive,
      int[] counts,
      BiConsumer<Object, Object> function,
      int root) {
    CollectiveCalls calls = communicator.collectives();
    Datatype type = Errors.requireNonNull(send.type(), ErrorClass.TYPE, "datatype");
    int count = Arrays.stream(counts).sum();
    ObjectArraySlice[] own = {new ObjectArraySlice(send.buffer(), send.offset(), count, type)};
    ObjectArraySlice[] result = sliceBlocks(receive, calls.isReceiver(kind, root) ? 1 : 0);
    Class<?> element =
        send.buffer() instanceof Object[] array
            ? array.getClass().getComponentType()
            : Object.class;
    Object[] operands = new Object[result.length * communicator.size()];
    ObjectArraySlice[] in = new ObjectArraySlice[operands.length];
    for (int i = 0; i < in.length; i++) {
      operands[i] = Array.newInstance(element, (int) type.high(count));
      in[i] = new ObjectArraySlice(operands[i], 0, count, type);
    }
    CollectiveType gather = kind.isRooted() ? CollectiveType.GATHER : CollectiveType.ALLGATHER;
    exchange(communicator, gather, own, in, root);
    if (result.length == 0 || own[0].size() == 0) {
      return;
    }
    int last = kind == CollectiveType.SCAN ? communicator.rank() : operands.length - 1;
    for (int i = 0; i < last; i++) {
      function.accept(operands[i], operands[i + 1]);
    }
    int block = kind == CollectiveType.REDUCE_SCATTER ? communicator.rank() : 0;
    long first = Arrays.stream(counts, 0, block).sum() * type.extent();
    byte[] bytes = new ObjectArraySlice(operands[last], first, counts[block], type).serialize();
    result[0].deserialize(bytes, 0, bytes.length);
  }

  private static void broadcast(Communicator communicator, ObjectArraySlice objects, int root) {
    CollectiveCalls calls = communicator.collectives();
    boolean isRoot = calls.isRoot(root);
    Outgoing sent = isRoot ? Outgoing.serialize(objects) : Outgoing.serialize();
    int[] length = isRoot ? sent.lengths() : new int[1];
    calls.run(CollectiveType.BCAST, CollectiveArgument.NONE, wrapLengths(length), null, root);
    sent.checkSerialization(length);
    byte[] bytes = isRoot ? sent.bytes() : allocateReceiveBuffer(communicator, length);
    CollectiveArgument payload =
        CollectiveArgument.of(bytes, 0, bytes.length, Datatype.OBJECT_DATA);
    calls.run(CollectiveType.BCAST, CollectiveArgument.NONE, payload, null, root);
    if (!isRoot) {
      objects.deserialize(bytes, 0, bytes.length);
    }
  }

  private static void exchange(
      Communicator communicator,
      CollectiveType kind,
      ObjectArraySlice[] out,
      ObjectArraySlice[] in,
      int root) {
    CollectiveCalls calls = communicator.collectives();
    CollectiveType equal =
        switch (kind) {
          case GATHER, GATHERV -> CollectiveType.GATHER;
          case SCATTER, SCATTERV -> CollectiveType.SCATTER;
          case ALLGATHER, ALLGATHERV -> CollectiveType.ALLGATHER;
          default -> CollectiveType.ALLTOALL;
        };
    CollectiveType varying =
        switch (equal) {
          case GATHER -> CollectiveType.GATHERV;
          case SCATTER -> CollectiveType.SCATTERV;
          case ALLGATHER -> CollectiveType.ALLGATHERV;
          default -> CollectiveType.ALLTOALLV;
        };
    Outgoing sent = Outgoing.serialize(out);
    int[] lengths = new int[in.length];
    calls.run(equal, wrapLengths(sent.lengths()), wrapLengths(lengths), null, root);
    byte[] received = allocateReceiveBuffer(communicator, lengths);
    calls.run(
        varying, wrapBytes(sent.bytes(), sent.lengths()), wrapBytes(received, lengths), null, root);
    sent.checkSerialization(lengths);
    for (int i = 0, offset = 0; i < in.length; offset += lengths[i], i++) {
      int objectCount = in[i].deserialize(received, offset, lengths[i]);
      if (objectCount < in[i].size()) {
        throw Errors.of(
            ErrorClass.TYPE,
            "In a collective, a rank sent %d objects where %d were expected. Pass matching counts on all ranks.",
            objectCount,
            in[i].size());
      }
    }
  }

  /** Fails the job if there is no memory, because the senders would wait for this rank. */
  private static byte[] allocateReceiveBuffer(Communicator communicator, int[] lengths) {
    long totalBytes = Arrays.stream(toByteCounts(lengths)).asLongStream().sum();
    try {
      return new byte[Math.toIntExact(totalBytes)];
    } catch (ArithmeticException | OutOfMemoryError e) {
      TurnoutException failure =
          new TurnoutException(
              ErrorClass.NO_MEM,
              "A collective's objects come to %d bytes, which exceeds the free heap or the limit of 2 GiB. Send fewer at once."
                  .formatted(totalBytes),
              e);
      communicator.progress().fail(failure);
      throw failure;
    }
  }

  private static int[] toByteCounts(int[] lengths) {
    return Arrays.stream(lengths).map(length -> length == FAILED ? 0 : length).toArray();
  }

  /** One length for each block, typed so that a rank that expects primitives fails. */
  private static CollectiveArgument wrapLengths(int[] lengths) {
    return CollectiveArgument.of(lengths, 0, Integer.BYTES, Datatype.OBJECT_DATA);
  }

  private static CollectiveArgument wrapBytes(byte[] bytes, int[] lengths) {
    int[] byteCounts = toByteCounts(lengths);
    return byteCounts.length == 1
        ? CollectiveArgument.of(bytes, 0, byteCounts[0], Datatype.OBJECT_DATA)
        : CollectiveArgument.ofContiguous(bytes, 0, byteCounts, Datatype.OBJECT_DATA);
  }

  private static ObjectArraySlice[] sliceBlocks(CollectiveArgument layout, int count) {
    ObjectArraySlice[] slices = new ObjectArraySlice[count];
    if (count > 0) {
      Datatype type = Errors.requireNonNull(layout.type(), ErrorClass.TYPE, "datatype");
      CollectiveBuffer blocks =
          layout.wrap(new CollectiveBuffer(), MemorySegment.NULL, layout.offset());
      blocks.requireLength(count);
      long items = 0;
      for (int i = 0; i < count; items += blocks.getCount(i++)) {
        slices[i] =
            new ObjectArraySlice(
                layout.buffer(), blocks.getBlockOffset(i, items), blocks.getCount(i), type);
      }
    }
    return slices;
  }
}
