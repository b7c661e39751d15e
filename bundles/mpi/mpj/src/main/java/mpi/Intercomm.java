package mpi;

import turnout.engine.Communicator;

/** A communicator between two groups. Messages are addressed to ranks of the remote one. */
public final class Intercomm extends Comm {
  Intercomm(Communicator core) {
    super(core);
  }

  /** The number of ranks in the remote group. */
  public int Remote_size() {
    return requireCore().peers().size();
  }

  public Group Remote_group() {
    return new Group(requireCore().peers());
  }

  /** Merges both groups, with the one that passes {@code high} as true last. */
  public Intracomm Merge(boolean high) {
    return call(() -> new Intracomm(getCore().merge(high)));
  }

  @Override
  Intercomm wrapDuplicate(Communicator duplicate) {
    return new Intercomm(duplicate);
  }
}
