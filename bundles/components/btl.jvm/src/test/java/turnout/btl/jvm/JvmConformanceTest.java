package turnout.btl.jvm;

import turnout.btl.Btl;
import turnout.conformance.BtlConformance;
import turnout.conformance.Defaults;
import turnout.conformance.Rank;

class JvmConformanceTest extends BtlConformance {
  @Override
  protected Btl create(Rank rank) {
    return new JvmBtl(rank.rte(), Defaults.of(JvmBtl.Config.class));
  }
}
