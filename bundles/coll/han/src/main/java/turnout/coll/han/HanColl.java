package turnout.coll.han;

import java.util.function.Function;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.propertytypes.ServiceRanking;
import turnout.coll.Coll;
import turnout.coll.Planner;
import turnout.coll.Team;

/** Provides hierarchical collectives if a team has several hosts, and one has several ranks. */
@Component(name = "coll.han", service = Coll.class)
@ServiceRanking(35)
public final class HanColl implements Coll, Coll.Offer {
  /** Exists so that Declarative Services applies a new ranking without reactivation. */
  @Modified
  public void onModified() {}

  @Override
  public Offer offer() {
    return this;
  }

  @Override
  public String terms() {
    return "coll.han";
  }

  @Override
  public Planner open(Team team, Function<Team, Planner> below) {
    if (team.isOnOneHost()) {
      return below.apply(team);
    }
    HostGroups hosts = HostGroups.of(team);
    return hosts.getHostCount() == team.size()
        ? below.apply(team)
        : new HierarchicalPlanner(team, hosts, below);
  }
}
