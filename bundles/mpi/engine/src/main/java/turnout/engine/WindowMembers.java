package turnout.engine;

import java.lang.foreign.MemorySegment;
import java.util.List;
import turnout.ErrorClass;
import turnout.osc.Osc;
import turnout.osc.WindowGroup;

/** Prepares the ranks of a window or file for an {@link Osc}. */
final class WindowMembers {
  private WindowMembers() {}

  /** Creates a private communicator of the same ranks, for a window or file. Collective. */
  static Communicator createPrivateCopy(Communicator parent) {
    if (parent.isInter()) {
      throw Errors.of(
          ErrorClass.COMM, "Windows and files cannot span an intercommunicator. Merge it first.");
    }
    return Errors.requireNonNull(parent.create(parent.group()), ErrorClass.INTERN, "communicator");
  }

  /** Selects the highest-ranked service, which must be the same on every rank. Collective. */
  static Osc selectOsc(Communicator parent) {
    List<Osc> found = parent.engine().services.findRanked(Osc.class);
    SetupCollectives setup = new SetupCollectives(parent);
    setup.runOnAll(
        () -> {
          if (found.isEmpty()) {
            throw Errors.of(
                ErrorClass.UNSUPPORTED_OPERATION,
                "Windows and files need an osc component, and none is running. Load osc.rdma.");
          }
        });
    Osc best = found.getFirst();
    setup.requireSame(best.getClass().getName().hashCode(), "their best osc component");
    return best;
  }

  static turnout.osc.Window open(
      Communicator communicator, Osc osc, MemorySegment memory, Osc.Flavor flavor) {
    WindowGroup members =
        new WindowGroup(
            communicator.rank(),
            communicator.group().members,
            communicator.pml,
            communicator.context,
            communicator::barrier,
            new SetupCollectives(communicator)::allGather);
    return communicator.progress().callLocked(() -> osc.open(members, memory, flavor));
  }
}
