package mpi;

/** The records of {@link MPI#DOUBLE_INT}: a value and an index, for MINLOC and MAXLOC. */
public final class DoubleInt extends Struct {

  DoubleInt() {
    super(MPI.DOUBLE_INT, 2 * Double.BYTES);
  }

  @Override
  protected DoubleInt.Data newData() {
    return new DoubleInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends PairData {
    /** Creates an unbound view. Programs call {@link Struct#getData(byte[])} or an overload. */
    public Data() {}

    public double getValue() {
      return getDouble(0);
    }

    public void putValue(double value) {
      putDouble(0, value);
    }
  }
}
