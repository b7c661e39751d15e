package mpi;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.List;
import mpjbuf.Buffer;
import mpjbuf.BufferException;
import mpjbuf.BufferOverflowException;
import mpjbuf.Type;
import mpjbuf.TypeMismatchException;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.data.TypeSignature;
import turnout.engine.ArrayFunction;
import turnout.engine.Communicator;
import turnout.engine.Errors;
import turnout.engine.LocalOperations;
import turnout.engine.Message;
import turnout.engine.ObjectArraySlice;
import turnout.engine.ObjectMessages;

/**
 * Packs, sends and receives {@link Buffer}s. Failures are {@link TurnoutException}s.
 *
 * <p>A buffer of one section of primitives is sent as a message of that type, so that packed and
 * typed calls match each other. Any other is sent as {@link #MAGIC} and its serialized sections.
 */
final class PackedBuffers {
  private static final long MAGIC = 0x9d4d504a_425546e7L;

  /** The datatypes of the primitives and of objects, by {@link Type#getCode}. */
  private static final List<Datatype> DATATYPES =
      List.of(
          MPI.BYTE,
          MPI.CHAR,
          MPI.SHORT,
          MPI.BOOLEAN,
          MPI.INT,
          MPI.LONG,
          MPI.FLOAT,
          MPI.DOUBLE,
          MPI.OBJECT);

  /** The bytes that a nonblocking receive adds to the capacity, for objects and section headers. */
  private static final int EXTRA_RECEIVE_BYTES = 256 << 10;

  private PackedBuffers() {}

  /** The arguments of the send that carries a buffer. */
  record Payload(Object array, int count, Datatype datatype) {}

  static int pack(
      Comm comm,
      Object source,
      int offset,
      int count,
      Datatype datatype,
      Buffer buffer,
      int position) {
    Errors.requireNonNull(buffer, ErrorClass.BUFFER, "outbuf");
    byte[] bytes = comm.Pack(source, offset, count, datatype);
    Type type = getSectionType(datatype);
    int elementCount = getElementCount(count, datatype);
    Object elements = Array.newInstance(getDatatype(type).base, elementCount);
    comm.Unpack(bytes, 0, elements, 0, elementCount, getDatatype(type));
    try {
      buffer.packSection(position, type, elements);
    } catch (BufferException e) {
      throw convertException(e);
    }
    return buffer.getSize();
  }

  static int unpack(
      Comm comm,
      Buffer buffer,
      int position,
      Object target,
      int offset,
      int count,
      Datatype datatype) {
    Errors.requireNonNull(buffer, ErrorClass.BUFFER, "inbuf");
    Type type = getSectionType(datatype);
    Object elements;
    try {
      elements = buffer.unpackSection(type, getElementCount(count, datatype));
    } catch (BufferException e) {
      throw convertException(e);
    }
    int elementCount = Array.getLength(elements);
    int itemSize = Math.max(1, datatype.Size());
    if (elementCount % itemSize != 0) {
      throw Errors.of(
          ErrorClass.TYPE,
          "The section has %d elements, which is not a multiple of the datatype's size, %d. Unpack"
              + " with the datatype that it was packed with.",
          elementCount,
          itemSize);
    }
    byte[] bytes = comm.Pack(elements, 0, elementCount, getDatatype(type));
    comm.Unpack(bytes, 0, target, offset, elementCount / itemSize, datatype);
    return position + (type == Type.OBJECT ? Buffer.SECTION_OVERHEAD : bytes.length);
  }

  static Payload createPayload(Buffer buffer) {
    Object[] sections = buffer.exportSections();
    int[] codes = (int[]) sections[0];
    if (codes.length == 1 && codes[0] < Type.OBJECT.getCode()) {
      return new Payload(sections[1], Array.getLength(sections[1]), DATATYPES.get(codes[0]));
    }
    byte[] serialized = createSlice(new Object[] {sections}).serialize();
    byte[] bytes =
        ByteBuffer.allocate(Long.BYTES + serialized.length).putLong(MAGIC).put(serialized).array();
    return new Payload(bytes, bytes.length, MPI.PACKED);
  }

  /** Probes first, since objects and dynamic sections have no bound on their size. */
  static Status receive(Communicator core, Buffer buffer, int source, int tag) {
    Message probed = core.probe(source, tag);
    turnout.engine.Status found = probed.status();
    long objectCount = ObjectMessages.countObjects(probed);
    if (objectCount >= 0) {
      Object[] objects = new Object[(int) objectCount];
      found =
          ObjectMessages.startReceive(core, createSlice(objects), found.source(), found.tag())
              .await();
      importSection(buffer, Type.OBJECT, objects);
      return new Status(found).setCounts(MPI.OBJECT);
    }
    Message message = core.claim(found.source(), found.tag());
    byte[] bytes = new byte[(int) Math.min(message.status().bytes(), Integer.MAX_VALUE - 8)];
    return decode(
        core.startReceive(message, bytes, bytes.length, Datatype.unwrap(MPI.PACKED)),
        bytes,
        buffer);
  }

  static Request startReceive(Communicator core, Buffer buffer, int source, int tag) {
    byte[] bytes =
        new byte
            [Math.clamp(
                (long) buffer.getCapacity() + EXTRA_RECEIVE_BYTES, 0, Integer.MAX_VALUE - 8)];
    turnout.engine.Request receive =
        core.startReceive(bytes, bytes.length, Datatype.unwrap(MPI.PACKED), source, tag);
    Request request = new Request(receive, MPI.PACKED);
    request.statusSupplier = () -> decode(receive, bytes, buffer);
    return request;
  }

  static void broadcast(Intracomm comm, Buffer buffer, int root) {
    boolean isRoot = comm.Rank() == root;
    Object[][] sections = {isRoot ? buffer.exportSections() : new Object[0]};
    comm.Bcast(sections, 0, 1, MPI.OBJECT, root);
    if (!isRoot) {
      importSections(buffer, sections[0]);
    }
  }

  /** Waits for a receive into {@code bytes}, and fills {@code buffer} from them. */
  private static Status decode(turnout.engine.Request receive, byte[] bytes, Buffer buffer) {
    turnout.engine.Status status = receive.await();
    int length = (int) status.bytes();
    if (length > Long.BYTES && ByteBuffer.wrap(bytes).getLong() == MAGIC) {
      Object[][] sections = new Object[1][];
      createSlice(sections).deserialize(bytes, Long.BYTES, length - Long.BYTES);
      importSections(buffer, sections[0]);
    } else if (status.source() >= 0) {
      Type type = findSectionType(receive.getSignature());
      Class<?> base = type == Type.UNDEFINED ? byte.class : getDatatype(type).base;
      MemorySegment received = MemorySegment.ofArray(bytes).asSlice(0, length);
      importSection(
          buffer,
          type,
          ArrayFunction.unpackArray(received, length, Datatype.unwrap(MPI.BYTE), base));
    }
    return new Status(status).setCounts(MPI.PACKED);
  }

  private static Type findSectionType(int signature) {
    for (int code = 0; code < Type.OBJECT.getCode(); code++) {
      int candidate = Datatype.unwrap(DATATYPES.get(code)).signature();
      if (!TypeSignature.isUntyped(signature)
          && !TypeSignature.isUntyped(candidate)
          && TypeSignature.haveSameType(signature, candidate)) {
        return Type.getType(code);
      }
    }
    return Type.UNDEFINED;
  }

  private static void importSection(Buffer buffer, Type type, Object elements) {
    importSections(buffer, new Object[] {new int[] {type.getCode()}, elements});
  }

  private static void importSections(Buffer buffer, Object[] sections) {
    try {
      buffer.importSections(sections);
    } catch (BufferException e) {
      throw convertException(e);
    }
  }

  private static ObjectArraySlice createSlice(Object[] objects) {
    return new ObjectArraySlice(objects, 0, objects.length, Datatype.unwrap(MPI.OBJECT));
  }

  private static Datatype getDatatype(Type type) {
    return DATATYPES.get(type.getCode());
  }

  private static Type getSectionType(@Nullable Datatype datatype) {
    Class<?> base = Errors.requireNonNull(datatype, ErrorClass.TYPE, "datatype").base;
    return Type.getType(
        Math.max(0, DATATYPES.stream().map(type -> type.base).toList().indexOf(base)));
  }

  private static int getElementCount(int count, Datatype datatype) {
    return LocalOperations.getPackedSize(count, Datatype.unwrap(datatype)) >> datatype.shift;
  }

  private static TurnoutException convertException(BufferException cause) {
    ErrorClass errorClass =
        switch (cause) {
          case TypeMismatchException _ -> ErrorClass.TYPE;
          case BufferOverflowException _ -> ErrorClass.TRUNCATE;
          default -> ErrorClass.BUFFER;
        };
    return new TurnoutException(errorClass, String.valueOf(cause.getMessage()), cause);
  }
}
