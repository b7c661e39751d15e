package turnout.launcher.cli;

import java.util.Map;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import turnout.launcher.mpirun.Mpijavac;
import turnout.launcher.mpirun.Mpirun;
import turnout.launcher.mpirun.MpjrunHelp;

/** Implements {@code turnout completion}, which prints a bash completion script. */
@Command(
    name = "completion",
    description = "Prints a script that makes bash complete the commands.",
    footer = "  source <(turnout completion)")
final class CompletionCommand implements Runnable {
  @Override
  public void run() {
    Map.of(
            "turnout", new CommandLine(new TurnoutCommand()),
            "mpirun", Mpirun.createParser(),
            "mpiexec", Mpirun.createParser(),
            "mpijavac", Mpijavac.createParser(),
            "mpjrun.sh", MpjrunHelp.createParser())
        .forEach((name, parser) -> System.out.print(generateScript(name, parser)));
  }

  /** picocli turns off the shell's fallback to file names, which programs and jars need. */
  private static String generateScript(String name, CommandLine parser) {
    return AutoComplete.bash(name, parser).replace("compopt +o default", "compopt -o default");
  }
}
