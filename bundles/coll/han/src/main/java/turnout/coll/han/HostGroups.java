package turnout.coll.han;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import turnout.coll.Team;

/**
 * Groups a team's members by host, in the order of each host's first member, its leader.
 *
 * @param areConsecutive whether each host's members are consecutive, so host order is rank order
 */
record HostGroups(
    int[] hostOf, int[] localRankOf, int[] leaders, int[] sizes, boolean areConsecutive) {
  static HostGroups of(Team team) {
    int[] hostOf = new int[team.size()];
    int[] localRankOf = new int[team.size()];
    int[] firstMembers = new int[team.size()];
    int[] counts = new int[team.size()];
    Map<Integer, Integer> hostIndices = new HashMap<>();
    boolean ascending = true;
    for (int member = 0; member < team.size(); member++) {
      int host = hostIndices.computeIfAbsent(team.host(member), _ -> hostIndices.size());
      ascending &= host == hostIndices.size() - 1;
      hostOf[member] = host;
      localRankOf[member] = counts[host]++;
      if (localRankOf[member] == 0) {
        firstMembers[host] = member;
      }
    }
    int[] leaders = Arrays.copyOf(firstMembers, hostIndices.size());
    return new HostGroups(hostOf, localRankOf, leaders, counts, ascending);
  }

  int getHostCount() {
    return leaders.length;
  }

  int[] getMembers(int host) {
    return IntStream.range(0, hostOf.length).filter(member -> hostOf[member] == host).toArray();
  }
}
