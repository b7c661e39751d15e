package mpi;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.data.BasicType;
import turnout.engine.Attributes;
import turnout.engine.BufferDescriptor;
import turnout.engine.Errors;

/**
 * Describes the layout of one item's elements in a buffer. A derived type must be committed before
 * a message uses it. Sizes and bounds are in elements of the base type, which for structs and pairs
 * is bytes.
 */
public final class Datatype implements Freeable, Cloneable {
  private static final Keyvals KEYS = new Keyvals();

  /** The primitive of the base type. */
  final Class<?> base;

  private final boolean predefined;
  private final Attributes attributes = new Attributes();
  private turnout.data.@Nullable Datatype core;
  private turnout.data.@Nullable Datatype committed;

  /** A predefined type. */
  Datatype(@Nullable BasicType element, Class<?> base, String name) {
    this.base = base;
    predefined = true;
    core = element == null ? null : turnout.data.Datatype.of(element);
    committed = core;
    attributes.setName(name);
  }

  Datatype(turnout.data.Datatype core, Class<?> base) {
    this.base = base;
    this.core = core;
    predefined = false;
  }

  /**
   * Returns the committed engine type, or throws a {@link TurnoutException}. Null passes through:
   * the engine rejects it if the argument is significant.
   */
  @SuppressWarnings("NullAway")
  static turnout.data.Datatype unwrap(@Nullable Datatype type) {
    if (type == null) {
      return null;
    }
    turnout.data.Datatype committedType = type.committed;
    return committedType != null ? committedType : type.rejectUncommitted();
  }

  /** Returns the engine type, committed or not. */
  static turnout.data.Datatype getLayout(@Nullable Datatype type) throws MPIException {
    if (type == null || type.core == null) {
      throw MPI.handleError(MPI.SESSION.createHandleError(ErrorClass.TYPE, "datatype"));
    }
    return type.core;
  }

  /** A type of {@code count} contiguous items. */
  public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
    return derive(oldType, old -> old.contiguous(count));
  }

  /** Equally spaced blocks; the stride is in extents of the old type. */
  public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return derive(oldType, old -> old.vector(count, blockLength, stride));
  }

  /** Equally spaced blocks; the stride is in bytes. */
  public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return derive(oldType, old -> old.hvector(count, blockLength, stride));
  }

  /** Blocks at displacements that are in extents of the old type. */
  public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return derive(
        oldType, old -> old.indexed(requireArray(blockLengths), requireArray(displacements)));
  }

  /** Blocks at displacements that are in bytes. */
  public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return derive(oldType, old -> old.hindexed(requireArray(blockLengths), toLongs(displacements)));
  }

  /** Blocks of different types, at displacements that are in bytes. */
  public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
      throws MPIException {
    turnout.data.Datatype[] parts =
        new turnout.data.Datatype[MPI.call(() -> requireArray(types)).length];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = getLayout(types[i]);
    }
    return derive(
        MPI.BYTE,
        _ ->
            turnout.data.Datatype.struct(
                requireArray(blockLengths), toLongs(displacements), parts));
  }

  /** The old type with another lower bound and extent, both in bytes. */
  public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
    return derive(oldType, old -> old.resized(lb, extent));
  }

  /** Commits the type, so that messages can use it. */
  public void commit() throws MPIException {
    committed = getLayout(this);
  }

  /** The number of elements in an item. */
  public int getSize() throws MPIException {
    return toElements(getLayout(this).size());
  }

  /** The lower bound. */
  public int getLb() throws MPIException {
    return toElements(getLayout(this).lb());
  }

  /** The extent: the distance between consecutive items. */
  public int getExtent() throws MPIException {
    return toElements(getLayout(this).extent());
  }

  /** The true lower bound: the offset of the first element. */
  public int getTrueLb() throws MPIException {
    return toElements(getLayout(this).trueLb());
  }

  /** The true extent: the span of an item's elements. */
  public int getTrueExtent() throws MPIException {
    return toElements(getLayout(this).trueExtent());
  }

  /** A copy, committed if this is, with the same attributes. */
  public Datatype dup() throws MPIException {
    Datatype copy = derive(this, old -> old);
    copy.committed = committed;
    attributes.copyTo(copy.attributes);
    return copy;
  }

  @Override
  public Datatype clone() {
    return MPI.callUnchecked(this::dup);
  }

  @Override
  public void free() throws MPIException {
    if (predefined && core != null) {
      throw MPI.handleError(
          Errors.of(ErrorClass.TYPE, "%s is predefined, and cannot be freed.", getName()));
    }
    core = null;
    committed = null;
  }

  /** Whether this is {@link MPI#DATATYPE_NULL}, or has been freed. */
  public boolean isNull() {
    return core == null;
  }

  /** The name, which for a new type is empty. */
  public String getName() throws MPIException {
    return getAttributes().getName();
  }

  public void setName(String name) throws MPIException {
    Attributes target = getAttributes();
    MPI.run(() -> target.setName(name));
  }

  /** A new key for datatypes' attributes. */
  public static int createKeyval() throws MPIException {
    return KEYS.create();
  }

  /** Frees a key. Attributes that are stored under it remain accessible until deleted. */
  public static void freeKeyval(int keyval) throws MPIException {
    KEYS.free(keyval);
  }

  /** Stores an attribute. */
  public void setAttr(int keyval, Object value) throws MPIException {
    getAttributes().set(checkKey(keyval), value);
  }

  /** An attribute, or null. */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    return getAttributes().get(checkKey(keyval));
  }

  /** Removes an attribute. */
  public void deleteAttr(int keyval) throws MPIException {
    getAttributes().delete(checkKey(keyval));
  }

  private Attributes getAttributes() throws MPIException {
    getLayout(this);
    return attributes;
  }

  private turnout.data.@Nullable Datatype rejectUncommitted() {
    if (predefined) {
      return null;
    }
    throw core == null
        ? MPI.SESSION.createHandleError(ErrorClass.TYPE, "datatype")
        : Errors.of(
            ErrorClass.TYPE,
            "The datatype, %s, has not been committed. Call its commit() first.",
            core);
  }

  private int toElements(long bytes) {
    long elements = bytes >> BufferDescriptor.getElementShift(base);
    return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
  }

  private int checkKey(int keyval) throws MPIException {
    return MPI.call(() -> KEYS.check(keyval, attributes));
  }

  private static Datatype derive(Datatype oldType, UnaryOperator<turnout.data.Datatype> constructor)
      throws MPIException {
    MPI.getEngine();
    turnout.data.Datatype old = getLayout(oldType);
    return MPI.call(() -> new Datatype(constructor.apply(old), oldType.base));
  }

  private static <T> T requireArray(T array) {
    return Errors.requireNonNull(array, ErrorClass.ARG, "array that describes the blocks");
  }

  private static long[] toLongs(int[] displacements) {
    return Arrays.stream(requireArray(displacements)).asLongStream().toArray();
  }
}
