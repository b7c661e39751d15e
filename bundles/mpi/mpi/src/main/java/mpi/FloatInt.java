package mpi;

/** The records of {@link MPI#FLOAT_INT}: a value and an index, for MINLOC and MAXLOC. */
public final class FloatInt extends Struct {

  FloatInt() {
    super(MPI.FLOAT_INT, 2 * Float.BYTES);
  }

  @Override
  protected FloatInt.Data newData() {
    return new FloatInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends PairData {
    /** Creates an unbound view. Programs call {@link Struct#getData(byte[])} or an overload. */
    public Data() {}

    public float getValue() {
      return getFloat(0);
    }

    public void putValue(float value) {
      putFloat(0, value);
    }
  }
}
