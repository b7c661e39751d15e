package turnout.rte.job;

/** Receives the output and exit statuses of ranks, on any thread. */
public interface RankListener {
  /** Empty {@code bytes} mean end of stream. May block, to apply back pressure. */
  void onOutput(int rank, boolean isError, byte[] bytes);

  void onExit(int rank, int status);
}
