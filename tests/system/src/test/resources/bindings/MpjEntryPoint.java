import java.lang.management.ManagementFactory;
import java.util.List;
import mpi.MPI;

/** Prints how it was started. The argument "sleep" keeps it running, and "fail" exits with 3. */
public class MpjEntryPoint {
  public static void main(String[] all) throws Exception {
    List<String> arguments = List.of(MPI.Init(all));
    System.out.println(MPI.COMM_WORLD.Rank() + " " + arguments + " " + System.getProperty("p"));
    if (arguments.contains("options")) {
      System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments());
    } else if (arguments.contains("sleep")) {
      Thread.sleep(Long.MAX_VALUE);
    } else if (arguments.contains("fail")) {
      System.exit(3);
    }
    MPI.Finalize();
  }
}
