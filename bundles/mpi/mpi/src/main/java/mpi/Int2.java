package mpi;

/** The records of {@link MPI#INT2}: a value and an index, for MINLOC and MAXLOC. */
public final class Int2 extends Struct {

  Int2() {
    super(MPI.INT2, 2 * Integer.BYTES);
  }

  @Override
  protected Int2.Data newData() {
    return new Int2.Data();
  }

  /** A view of one pair. */
  public final class Data extends PairData {
    /** Creates an unbound view. Programs call {@link Struct#getData(byte[])} or an overload. */
    public Data() {}

    public int getValue() {
      return getInt(0);
    }

    public void putValue(int value) {
      putInt(0, value);
    }
  }
}
