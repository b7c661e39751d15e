package turnout.btl.tcp;

import turnout.btl.Btl;
import turnout.conformance.BtlConformance;
import turnout.conformance.Defaults;
import turnout.conformance.Rank;

class TcpConformanceTest extends BtlConformance {
  @Override
  protected Btl create(Rank rank) {
    return new TcpBtl(rank.rte(), rank.progress(), Defaults.of(TcpConfig.class));
  }
}
