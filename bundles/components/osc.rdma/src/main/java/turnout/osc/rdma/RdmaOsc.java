package turnout.osc.rdma;

import static org.osgi.service.component.annotations.ReferenceCardinality.OPTIONAL;
import static org.osgi.service.component.annotations.ReferencePolicyOption.GREEDY;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import turnout.bml.Bml;
import turnout.mpool.Mpool;
import turnout.osc.Osc;
import turnout.osc.Window;
import turnout.osc.WindowGroup;
import turnout.pml.Pml;
import turnout.progress.Progress;
import turnout.rte.Rte;

/**
 * Opens windows whose puts and gets use the current first path's {@link turnout.btl.Rdma} if
 * possible. Everything else is an {@link RmaCommand} that the target executes under its progress
 * lock, which makes accumulates atomic with any combination of BTLs.
 */
@Component(name = "osc.rdma")
@ServiceRanking(20)
public final class RdmaOsc implements Osc {
  private final Progress progress;
  private final Mpool mpool;
  private final Rte rte;
  private final @Nullable Pml ob1;
  private final @Nullable Bml bml;

  @Activate
  public RdmaOsc(
      @Reference Progress progress,
      @Reference Mpool mpool,
      @Reference Rte rte,
      @Reference(cardinality = OPTIONAL, policyOption = GREEDY, target = "(component.name=pml.ob1)")
          @Nullable Pml ob1,
      @Reference(cardinality = OPTIONAL, policyOption = GREEDY) @Nullable Bml bml) {
    this.progress = progress;
    this.mpool = mpool;
    this.rte = rte;
    this.ob1 = ob1;
    this.bml = bml;
  }

  @Modified
  void onModified() {}

  @Override
  public Window open(WindowGroup members, MemorySegment memory, Flavor flavor) {
    @Nullable MemorySegment[] mapped =
        flavor == Flavor.SHARED
            ? SharedWindowMapper.mapAll(members, memory, mpool, rte.getJvmObjects())
            : new MemorySegment[members.worldRanks().length];
    if (flavor != Flavor.DYNAMIC) {
      mapped[members.rank()] = memory;
    }
    Bml rdmaBml = members.pml() == ob1 && flavor != Flavor.DYNAMIC ? bml : null;
    return new RdmaWindow(new WindowMessenger(progress, members), rdmaBml, memory, mapped);
  }
}
