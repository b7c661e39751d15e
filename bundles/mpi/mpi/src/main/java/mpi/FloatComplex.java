package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one number of the type {@link MPI#FLOAT_COMPLEX}. Indices count complex numbers. */
public final class FloatComplex {
  private final FloatBuffer buffer;
  private final int offset;

  private FloatComplex(FloatBuffer buffer, int offset) {
    this.buffer = buffer;
    this.offset = offset;
  }

  /** The first number in a buffer. */
  public static FloatComplex get(FloatBuffer buffer) {
    return get(buffer, 0);
  }

  /** The number at {@code index} in a buffer. */
  public static FloatComplex get(FloatBuffer buffer, int index) {
    return new FloatComplex(buffer, 2 * index);
  }

  /** The first number in an array. */
  public static FloatComplex get(float[] array) {
    return get(array, 0);
  }

  /** The number at {@code index} in an array. */
  public static FloatComplex get(float[] array, int index) {
    return get(FloatBuffer.wrap(array), index);
  }

  /** The first number in a byte buffer. */
  public static FloatComplex get(ByteBuffer bytes) {
    return get(bytes, 0);
  }

  /** The number at {@code index} in a byte buffer. */
  public static FloatComplex get(ByteBuffer bytes, int index) {
    return get(MPI.slice(bytes, 0).asFloatBuffer(), index);
  }

  public float getReal() {
    return buffer.get(offset);
  }

  public float getImag() {
    return buffer.get(offset + 1);
  }

  public void putReal(float real) {
    buffer.put(offset, real);
  }

  public void putImag(float imag) {
    buffer.put(offset + 1, imag);
  }

  /** A slice that starts at this number, for a send or receive. */
  public FloatBuffer getBuffer() {
    return offset == 0 ? buffer : MPI.slice(buffer, offset);
  }
}
