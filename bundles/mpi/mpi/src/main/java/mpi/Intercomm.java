package mpi;

import turnout.engine.Communicator;

/** A communicator between two groups. Messages are addressed to ranks of the remote one. */
public final class Intercomm extends Comm {
  Intercomm(Communicator core) {
    super(core);
  }

  /** The number of ranks in the remote group. */
  public int getRemoteSize() throws MPIException {
    return requireCommunicator().peers().size();
  }

  public Group getRemoteGroup() throws MPIException {
    return new Group(requireCommunicator().peers());
  }

  /** Merges both groups, with the one that passes {@code high} as true last. */
  public Intracomm merge(boolean high) throws MPIException {
    return call(() -> new Intracomm(getCore().merge(high)));
  }

  @Override
  public Intercomm dup() throws MPIException {
    return (Intercomm) super.dup();
  }

  @Override
  public Intercomm iDup() throws MPIException {
    return (Intercomm) super.iDup();
  }

  @Override
  public Intercomm dupWithInfo(Info info) throws MPIException {
    return (Intercomm) super.dupWithInfo(info);
  }

  @Override
  public Intercomm clone() {
    return (Intercomm) super.clone();
  }

  @Override
  Intercomm wrapDuplicate(Communicator duplicate) {
    return new Intercomm(duplicate);
  }
}
