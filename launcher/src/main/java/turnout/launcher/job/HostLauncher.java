package turnout.launcher.job;

import java.util.List;
import turnout.rte.job.RankListener;

/** Starts, signals and terminates the ranks of one host. Only {@link #writeInput} blocks. */
interface HostLauncher {
  /** Receives the output and exit statuses of the host's ranks, on any thread. */
  interface Listener extends RankListener {

    /** Reports an error that is fatal to the job. */
    void onError(String cause);

    /** Called once after {@link #start}, when all ranks have exited and all output is written. */
    void onDone();
  }

  /** May be called at most once. */
  void start(List<RankSpec> ranks);

  /** Writes to the rank that reads standard input. Empty {@code bytes} close the stream. */
  void writeInput(byte[] bytes);

  /** Sends every rank a signal, such as {@code USR1}. */
  void sendSignal(String name);

  /** Sends SIGTERM to the ranks and their descendants, and SIGKILL after a grace period. */
  void terminate(boolean dumpStacks);
}
