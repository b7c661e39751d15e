package turnout.launcher.mpirun;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import turnout.TurnoutException;
import turnout.rte.job.JobFailure;

/** Parses options and reports errors for mpirun, mpijavac and mpjrun.sh. */
final class CommandSupport {
  /** The body of a command, which returns its exit status. */
  interface CommandBody {
    int run() throws IOException;
  }

  private CommandSupport() {}

  /** The parser passes the program's arguments through, from the first positional one on. */
  static CommandLine createParser(Object command) {
    return new CommandLine(command)
        .setStopAtPositional(true)
        .setExpandAtFiles(false)
        .setPosixClusteredShortOptionsAllowed(false)
        .setOverwrittenOptionsAllowed(true)
        .setCaseInsensitiveEnumValuesAllowed(true);
  }

  /** Parses {@code arguments}, and returns whether it printed the help or the version. */
  static boolean parseOrHelp(CommandLine parser, String... arguments) {
    CommandLine.ParseResult result = parser.parseArgs(arguments);
    // Both -np 2 and -np=2 are accepted, but the help shows the usual form.
    parser.setSeparator(" ").setUsageHelpWidth(100);
    return CommandLine.printHelpIfRequested(result);
  }

  /** Runs {@code body}, and converts an exception to one message and an exit status. */
  static int runAndReport(String name, CommandBody body) {
    try {
      return body.run();
    } catch (ParameterException e) {
      System.err.println(name + ": " + e.getMessage() + ". See " + name + " --help.");
      return CommandLine.ExitCode.USAGE;
    } catch (TurnoutException | IOException | UncheckedIOException | InvalidPathException e) {
      Throwable cause = e instanceof UncheckedIOException wrapper ? wrapper.getCause() : e;
      System.err.println(name + ": " + (cause != null ? cause : e).getMessage());
      return e instanceof JobFailure failure ? failure.getExitStatus() : 1;
    }
  }
}
