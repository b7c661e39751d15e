package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Defines a record layout in a byte buffer. A subclass adds its fields, or arrays of {@code length}
 * items, in order. It keeps the offset that each {@code add} method returns, and passes it as
 * {@code field} to the accessors of its own subclass of {@link Data}.
 */
@SuppressWarnings("TypeParameterUnusedInFormals") // As in the original.
public abstract class Struct {
  private final List<Field> fields = new ArrayList<>();
  private int extent;
  private @Nullable Datatype type;

  private record Field(Datatype type, int offset, int length) {}

  /** A struct with no fields yet. */
  public Struct() {}

  /** A struct that represents a predefined type, and has no fields to add. */
  Struct(Datatype type, int extent) {
    this.type = type;
    this.extent = extent;
  }

  /** Creates a view that is not yet bound to a buffer. */
  protected abstract Data newData();

  /** The committed datatype. No field can be added afterwards. */
  public final synchronized Datatype getType() throws MPIException {
    if (type == null) {
      Datatype struct =
          Datatype.createStruct(
              fields.stream().mapToInt(Field::length).toArray(),
              fields.stream().mapToInt(Field::offset).toArray(),
              fields.stream().map(Field::type).toArray(Datatype[]::new));
      struct.commit();
      extent = struct.getExtent();
      type = struct;
    }
    return type;
  }

  /** The distance between consecutive records, in bytes. */
  public final int getExtent() throws MPIException {
    getType();
    return extent;
  }

  /** A view of a buffer's first record. */
  public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
    return getData(buffer, 0);
  }

  /** A view of one of a buffer's records. */
  public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
    return createView(buffer, index * getExtent());
  }

  /** A view of an array's first record. */
  public final <T extends Data> T getData(byte[] array) throws MPIException {
    return getData(array, 0);
  }

  /** A view of one of an array's records. */
  public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
    return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
  }

  /** Inserts padding, so that the next field starts at {@code offset}. */
  public final Struct setOffset(int offset) {
    if (offset < extent) {
      throw new IllegalArgumentException(
          "offset is %d; it must be at least %d, the end of the previous field."
              .formatted(offset, extent));
    }
    checkNotCommitted();
    extent = offset;
    return this;
  }

  public final int addByte() {
    return addByte(1);
  }

  public final int addByte(int length) {
    return add(MPI.BYTE, Byte.BYTES, length);
  }

  public final int addChar() {
    return addChar(1);
  }

  public final int addChar(int length) {
    return add(MPI.CHAR, Character.BYTES, length);
  }

  public final int addShort() {
    return addShort(1);
  }

  public final int addShort(int length) {
    return add(MPI.SHORT, Short.BYTES, length);
  }

  public final int addInt() {
    return addInt(1);
  }

  public final int addInt(int length) {
    return add(MPI.INT, Integer.BYTES, length);
  }

  public final int addLong() {
    return addLong(1);
  }

  public final int addLong(int length) {
    return add(MPI.LONG, Long.BYTES, length);
  }

  public final int addFloat() {
    return addFloat(1);
  }

  public final int addFloat(int length) {
    return add(MPI.FLOAT, Float.BYTES, length);
  }

  public final int addDouble() {
    return addDouble(1);
  }

  public final int addDouble(int length) {
    return add(MPI.DOUBLE, Double.BYTES, length);
  }

  public final int addStruct(Struct struct) throws MPIException {
    return addStruct(struct, 1);
  }

  public final int addStruct(Struct struct, int length) throws MPIException {
    return addData(struct.getType(), length);
  }

  public final int addData(Datatype type) throws MPIException {
    return addData(type, 1);
  }

  public final int addData(Datatype type, int length) throws MPIException {
    return add(type, getByteExtent(type), length);
  }

  private int add(Datatype element, int bytes, int length) {
    checkNotCommitted();
    int offset = extent;
    fields.add(new Field(element, offset, length));
    extent += bytes * length;
    return offset;
  }

  private void checkNotCommitted() {
    if (type != null) {
      throw new IllegalStateException("Add every field before the struct is first used.");
    }
  }

  @SuppressWarnings("unchecked")
  private <T extends Data> T createView(ByteBuffer buffer, int offset) {
    Data data = newData();
    data.buffer = buffer;
    data.offset = offset;
    return (T) data;
  }

  private static int getByteExtent(Datatype type) throws MPIException {
    return Math.toIntExact(Datatype.getLayout(type).extent());
  }

  /** A view of one record. A field is identified by the offset that its add method returned. */
  @SuppressWarnings("ClassCanBeStatic") // Programs' subclasses need it to be an inner class.
  public abstract class Data {
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private int offset;

    /** For subclasses. */
    public Data() {}

    /** A slice that starts at this record, for a send or receive. */
    public final ByteBuffer getBuffer() {
      return offset == 0 ? buffer : MPI.slice(buffer, offset);
    }

    /** A slice that starts at {@code field}. */
    protected final ByteBuffer getBuffer(Datatype type, int field) {
      return MPI.slice(buffer, offset + field);
    }

    /** A slice that starts at item {@code index} of an array field. */
    protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
      return getBuffer(type, field + index * getByteExtent(type));
    }

    /** A view of a field that is a struct. */
    protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) {
      return getData(struct, field, 0);
    }

    /** A view of one struct of an array field. */
    protected final <S extends Struct, D extends Struct.Data> D getData(
        S struct, int field, int index) {
      Struct inner = struct;
      return inner.createView(buffer, offset + field + index * inner.extent);
    }

    protected final byte getByte(int field) {
      return buffer.get(offset + field);
    }

    protected final byte getByte(int field, int index) {
      return getByte(field + index);
    }

    protected final void putByte(int field, byte value) {
      buffer.put(offset + field, value);
    }

    protected final void putByte(int field, int index, byte value) {
      putByte(field + index, value);
    }

    protected final char getChar(int field) {
      return buffer.getChar(offset + field);
    }

    protected final char getChar(int field, int index) {
      return getChar(field + index * Character.BYTES);
    }

    protected final void putChar(int field, char value) {
      buffer.putChar(offset + field, value);
    }

    protected final void putChar(int field, int index, char value) {
      putChar(field + index * Character.BYTES, value);
    }

    protected final short getShort(int field) {
      return buffer.getShort(offset + field);
    }

    protected final short getShort(int field, int index) {
      return getShort(field + index * Short.BYTES);
    }

    protected final void putShort(int field, short value) {
      buffer.putShort(offset + field, value);
    }

    protected final void putShort(int field, int index, short value) {
      putShort(field + index * Short.BYTES, value);
    }

    protected final int getInt(int field) {
      return buffer.getInt(offset + field);
    }

    protected final int getInt(int field, int index) {
      return getInt(field + index * Integer.BYTES);
    }

    protected final void putInt(int field, int value) {
      buffer.putInt(offset + field, value);
    }

    protected final void putInt(int field, int index, int value) {
      putInt(field + index * Integer.BYTES, value);
    }

    protected final long getLong(int field) {
      return buffer.getLong(offset + field);
    }

    protected final long getLong(int field, int index) {
      return getLong(field + index * Long.BYTES);
    }

    protected final void putLong(int field, long value) {
      buffer.putLong(offset + field, value);
    }

    protected final void putLong(int field, int index, long value) {
      putLong(field + index * Long.BYTES, value);
    }

    protected final float getFloat(int field) {
      return buffer.getFloat(offset + field);
    }

    protected final float getFloat(int field, int index) {
      return getFloat(field + index * Float.BYTES);
    }

    protected final void putFloat(int field, float value) {
      buffer.putFloat(offset + field, value);
    }

    protected final void putFloat(int field, int index, float value) {
      putFloat(field + index * Float.BYTES, value);
    }

    protected final double getDouble(int field) {
      return buffer.getDouble(offset + field);
    }

    protected final double getDouble(int field, int index) {
      return getDouble(field + index * Double.BYTES);
    }

    protected final void putDouble(int field, double value) {
      buffer.putDouble(offset + field, value);
    }

    protected final void putDouble(int field, int index, double value) {
      putDouble(field + index * Double.BYTES, value);
    }
  }

  /** A view of a value and an index, which begins in the middle of the record. */
  abstract class PairData extends Data {
    public int getIndex() {
      return getInt(extent / 2);
    }

    public void putIndex(int index) {
      putInt(extent / 2, index);
    }
  }
}
