package turnout.rte.rank;

import java.util.Map;
import turnout.rte.wire.LocalHost;

/** Holds a process's rank, job size and host, which it has before it joins. */
public record RankIdentity(int rank, int size, String host, int appNumber, int universeSize) {
  public static final String RANK = "OMPI_COMM_WORLD_RANK";
  public static final String SIZE = "OMPI_COMM_WORLD_SIZE";
  private static final String HOST = "TURNOUT_HOST";
  private static final String APP = "TURNOUT_APP_NUMBER";
  private static final String UNIVERSE = "OMPI_UNIVERSE_SIZE";

  RankIdentity(int rank, int size) {
    this(rank, size, LocalHost.getName(), 0, size);
  }

  /** The environment variables in which mpirun passes this identity to the rank. */
  public Map<String, String> toEnvironment() {
    return Map.of(
        RANK, Integer.toString(rank),
        SIZE, Integer.toString(size),
        HOST, host,
        APP, Integer.toString(appNumber),
        UNIVERSE, Integer.toString(universeSize));
  }

  static RankIdentity from(Map<String, String> environment) {
    return new RankIdentity(
        Integer.parseInt(environment.get(RANK)),
        Integer.parseInt(environment.get(SIZE)),
        environment.getOrDefault(HOST, "localhost"),
        Integer.parseInt(environment.get(APP)),
        Integer.parseInt(environment.get(UNIVERSE)));
  }
}
