package turnout.btl.sm;

import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import turnout.btl.Btl;
import turnout.conformance.BtlConformance;
import turnout.conformance.Defaults;
import turnout.conformance.Rank;
import turnout.mpool.memfd.MemfdPool;

@EnabledOnOs(OS.LINUX)
class SmConformanceTest extends BtlConformance {
  @Override
  protected Btl create(Rank rank) {
    MemfdPool pool = new MemfdPool();
    rank.allocateWith(pool::allocate);
    return new SmBtl(rank.rte(), pool, Defaults.of(SmBtl.Config.class));
  }
}
