package mpi;

/** The records of {@link MPI#SHORT_INT}: a value and an index, for MINLOC and MAXLOC. */
public final class ShortInt extends Struct {

  ShortInt() {
    super(MPI.SHORT_INT, 2 * Integer.BYTES);
  }

  @Override
  protected ShortInt.Data newData() {
    return new ShortInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends PairData {
    /** Creates an unbound view. Programs call {@link Struct#getData(byte[])} or an overload. */
    public Data() {}

    public short getValue() {
      return getShort(0);
    }

    public void putValue(short value) {
      putShort(0, value);
    }
  }
}
