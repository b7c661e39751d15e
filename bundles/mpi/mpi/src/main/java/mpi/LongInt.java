package mpi;

/** The records of {@link MPI#LONG_INT}: a value and an index, for MINLOC and MAXLOC. */
public final class LongInt extends Struct {

  LongInt() {
    super(MPI.LONG_INT, 2 * Long.BYTES);
  }

  @Override
  protected LongInt.Data newData() {
    return new LongInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends PairData {
    /** Creates an unbound view. Programs call {@link Struct#getData(byte[])} or an overload. */
    public Data() {}

    public long getValue() {
      return getLong(0);
    }

    public void putValue(long value) {
      putLong(0, value);
    }
  }
}
