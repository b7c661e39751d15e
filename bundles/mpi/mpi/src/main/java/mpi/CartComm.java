package mpi;

import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.engine.Communicator;
import turnout.engine.DimsCreate;
import turnout.engine.Errors;
import turnout.engine.Topologies;
import turnout.topo.Cartesian;

/** A communicator with a Cartesian topology. Ranks are in row-major order. */
public final class CartComm extends Intracomm {
  CartComm(@Nullable Communicator core) {
    super(core);
  }

  /** Replaces the zeros in {@code dims} by balanced extents for {@code nnodes} ranks. */
  public static void createDims(int nnodes, int[] dims) throws MPIException {
    MPI.run(() -> DimsCreate.fillExtents(nnodes, dims));
  }

  /** The grid, and the caller's coordinates in it. */
  public CartParms getTopo() throws MPIException {
    return call(() -> new CartParms(getGrid(), getCore().rank()));
  }

  /** The rank at these coordinates, which may be out of range in a periodic dimension. */
  public int getRank(int[] coords) throws MPIException {
    return call(
        () ->
            getGrid()
                .getVertex(Errors.requireNonNull(coords, ErrorClass.ARG, "array of coordinates")));
  }

  /** A rank's coordinates. */
  public int[] getCoords(int rank) throws MPIException {
    return call(() -> getGrid().getCoordinates(rank));
  }

  /** The ranks {@code disp} steps before and after the caller in dimension {@code direction}. */
  public ShiftParms shift(int direction, int disp) throws MPIException {
    int rank = getRank();
    Cartesian grid = call(this::getGrid);
    int source = call(() -> grid.shift(rank, direction, -(long) disp));
    return new ShiftParms(source, grid.shift(rank, direction, disp));
  }

  /** Collective. Creates the caller's subgrid of the dimensions in {@code remainDims}. */
  public CartComm sub(boolean[] remainDims) throws MPIException {
    return new CartComm(call(() -> Topologies.createSubgrid(getCore(), remainDims)));
  }

  /** The rank that reordering would give the caller in such a grid, or {@link MPI#UNDEFINED}. */
  public int map(int[] dims, boolean[] periods) throws MPIException {
    return call(() -> Topologies.map(getCore(), Topologies.createGrid(dims, periods)));
  }

  @Override
  public CartComm dup() throws MPIException {
    return (CartComm) super.dup();
  }

  @Override
  public CartComm iDup() throws MPIException {
    return (CartComm) super.iDup();
  }

  @Override
  public CartComm dupWithInfo(Info info) throws MPIException {
    return (CartComm) super.dupWithInfo(info);
  }

  @Override
  public CartComm clone() {
    return (CartComm) super.clone();
  }

  @Override
  CartComm wrapDuplicate(Communicator duplicate) {
    return new CartComm(duplicate);
  }

  private Cartesian getGrid() {
    return Topologies.getTopology(getCore(), Cartesian.class);
  }
}
