package turnout.coll.tuned;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import turnout.coll.Coll;
import turnout.coll.CollectiveType;
import turnout.coll.Planner;
import turnout.coll.Team;

/** Holds each collective's {@code coll_tuned_*_algorithm} parameter, which defaults to AUTO. */
final class AlgorithmOverrides implements Coll.Offer {
  private final Map<CollectiveType, Algorithm> forced = new EnumMap<>(CollectiveType.class);
  private final StringJoiner description = new StringJoiner(" ").add("coll.tuned");

  AlgorithmOverrides(TunedColl.Config config) {
    addOverride(CollectiveType.BARRIER, config.barrier__algorithm());
    addOverride(CollectiveType.BCAST, config.bcast__algorithm());
    addOverride(CollectiveType.GATHER, config.gather__algorithm());
    addOverride(CollectiveType.SCATTER, config.scatter__algorithm());
    addOverride(CollectiveType.ALLGATHER, config.allgather__algorithm());
    addOverride(CollectiveType.ALLGATHERV, config.allgatherv__algorithm());
    addOverride(CollectiveType.ALLTOALL, config.alltoall__algorithm());
    addOverride(CollectiveType.ALLTOALLV, config.alltoallv__algorithm());
    addOverride(CollectiveType.REDUCE, config.reduce__algorithm());
    addOverride(CollectiveType.ALLREDUCE, config.allreduce__algorithm());
    addOverride(CollectiveType.REDUCE_SCATTER, config.reduce__scatter__algorithm());
    addOverride(CollectiveType.SCAN, config.scan__algorithm());
    addOverride(CollectiveType.EXSCAN, config.exscan__algorithm());
  }

  private void addOverride(CollectiveType kind, String name) {
    Algorithm algorithm = Algorithm.valueOf(name.toUpperCase(Locale.ROOT));
    if (algorithm != Algorithm.AUTO) {
      forced.put(kind, algorithm);
      description.add(kind.name().toLowerCase(Locale.ROOT) + "=" + algorithm);
    }
  }

  @Override
  public String terms() {
    return description.toString();
  }

  @Override
  public Planner open(Team team, Function<Team, Planner> below) {
    return new TunedPlanner(team, new DecisionRules(team, forced), below.apply(team));
  }
}
