package turnout.boot.threads;

import java.util.List;

/** Runs the API's training program as a process, and then as threads, for one AOT cache. */
public final class AotTrainingRun {
  /** Package {@code mpi} depends on this one, so it is known here only by name. */
  public static final String PROGRAM = "mpi.CacheTraining";

  private AotTrainingRun() {}

  public static void main(String[] arguments) throws Throwable {
    new MainMethod(PROGRAM, List.of()).invoke(ClassLoader.getSystemClassLoader());
    System.setProperty(RankThreads.SIZE, "2");
    RankThreads.main(new String[] {PROGRAM});
  }
}
