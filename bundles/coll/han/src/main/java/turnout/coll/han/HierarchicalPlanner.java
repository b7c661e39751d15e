package turnout.coll.han;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import turnout.coll.Parts;
import turnout.coll.Planner;
import turnout.coll.Schedule;
import turnout.coll.Team;

/**
 * Plans a collective within each host and among the host leaders, each with the components below,
 * so that common data reach a host once. Collectives in which every block has one destination would
 * save no traffic, and are delegated unchanged.
 */
final class HierarchicalPlanner extends Planner.Layer {
  private final Team team;
  private final HostGroups hosts;
  private final int host;
  private final Planner local;

  /** Null unless this rank is its host's leader. */
  private final @Nullable Planner leaders;

  private final Parts hostParts = new Parts();

  HierarchicalPlanner(Team team, HostGroups hosts, Function<Team, Planner> below) {
    super(below.apply(team));
    this.team = team;
    this.hosts = hosts;
    host = hosts.hostOf()[team.rank()];
    local = below.apply(team.part(hosts.getMembers(host)));
    leaders = hosts.leaders()[host] == team.rank() ? below.apply(team.part(hosts.leaders())) : null;
  }

  @Override
  public void barrier(Schedule schedule) {
    long empty = schedule.scratch(0);
    local.gather(schedule, empty, empty, 0, 0);
    schedule.await();
    if (leaders != null) {
      leaders.barrier(schedule);
      schedule.await();
    }
    local.bcast(schedule, empty, 0, 0);
  }

  @Override
  public void bcast(Schedule schedule, long data, long bytes, int root) {
    int rootHost = hosts.hostOf()[root];
    if (host == rootHost) {
      local.bcast(schedule, data, bytes, hosts.localRankOf()[root]);
      schedule.awaitReceives();
    }
    if (leaders != null) {
      leaders.bcast(schedule, data, bytes, rootHost);
      schedule.awaitReceives();
    }
    if (host != rootHost) {
      local.bcast(schedule, data, bytes, 0);
    }
  }

  @Override
  public void reduce(Schedule schedule, long in, long out, long bytes, int root) {
    if (!preservesOrder(schedule)) {
      below.reduce(schedule, in, out, bytes, root);
      return;
    }
    int rootHost = hosts.hostOf()[root];
    int rootLeader = hosts.leaders()[rootHost];
    long partial = team.rank() == root || leaders == null ? out : schedule.scratch(bytes);
    local.reduce(schedule, in, partial, bytes, 0);
    schedule.await();
    if (leaders != null) {
      leaders.reduce(schedule, partial, partial, bytes, rootHost);
      schedule.await();
    }
    if (root != rootLeader && team.rank() == rootLeader) {
      schedule.send(team.world(root), partial, bytes);
    } else if (root != rootLeader && team.rank() == root) {
      schedule.receive(team.world(rootLeader), out, bytes);
    }
  }

  @Override
  public void allreduce(Schedule schedule, long in, long out, long bytes) {
    if (!preservesOrder(schedule)) {
      below.allreduce(schedule, in, out, bytes);
      return;
    }
    local.reduce(schedule, in, out, bytes, 0);
    schedule.await();
    if (leaders != null) {
      leaders.allreduce(schedule, out, out, bytes);
      schedule.await();
    }
    local.bcast(schedule, out, bytes, 0);
  }

  /** Gathers blocks by host; the leaders then reorder them if host order is not rank order. */
  @Override
  public void allgather(Schedule schedule, long in, long out, long bytes) {
    long total = team.size() * bytes;
    long byHost = leaders == null || hosts.areConsecutive() ? out : schedule.scratch(total);
    hostParts.list(hosts.getHostCount());
    long address = byHost;
    for (int i = 0; i < hosts.getHostCount(); address += hostParts.bytes(i++)) {
      hostParts.set(i, address, hosts.sizes()[i] * bytes);
    }
    local.gather(schedule, in, hostParts.at(host), bytes, 0);
    schedule.await();
    if (leaders != null) {
      leaders.allgatherv(schedule, hostParts.at(host), hostParts);
      schedule.await();
      for (int member = 0; member < team.size(); member++) {
        long block = hostParts.at(hosts.hostOf()[member]) + hosts.localRankOf()[member] * bytes;
        schedule.copy(block, out + member * bytes, bytes);
      }
    }
    local.bcast(schedule, out, total, 0);
  }

  private boolean preservesOrder(Schedule schedule) {
    return schedule.isCommutative() || hosts.areConsecutive();
  }
}
