package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one number of the type {@link MPI#DOUBLE_COMPLEX}. Indices count complex numbers. */
public final class DoubleComplex {
  private final DoubleBuffer buffer;
  private final int offset;

  private DoubleComplex(DoubleBuffer buffer, int offset) {
    this.buffer = buffer;
    this.offset = offset;
  }

  /** The first number in a buffer. */
  public static DoubleComplex get(DoubleBuffer buffer) {
    return get(buffer, 0);
  }

  /** The number at {@code index} in a buffer. */
  public static DoubleComplex get(DoubleBuffer buffer, int index) {
    return new DoubleComplex(buffer, 2 * index);
  }

  /** The first number in an array. */
  public static DoubleComplex get(double[] array) {
    return get(array, 0);
  }

  /** The number at {@code index} in an array. */
  public static DoubleComplex get(double[] array, int index) {
    return get(DoubleBuffer.wrap(array), index);
  }

  /** The first number in a byte buffer. */
  public static DoubleComplex get(ByteBuffer bytes) {
    return get(bytes, 0);
  }

  /** The number at {@code index} in a byte buffer. */
  public static DoubleComplex get(ByteBuffer bytes, int index) {
    return get(MPI.slice(bytes, 0).asDoubleBuffer(), index);
  }

  public double getReal() {
    return buffer.get(offset);
  }

  public double getImag() {
    return buffer.get(offset + 1);
  }

  public void putReal(double real) {
    buffer.put(offset, real);
  }

  public void putImag(double imag) {
    buffer.put(offset + 1, imag);
  }

  /** A slice that starts at this number, for a send or receive. */
  public DoubleBuffer getBuffer() {
    return offset == 0 ? buffer : MPI.slice(buffer, offset);
  }
}
