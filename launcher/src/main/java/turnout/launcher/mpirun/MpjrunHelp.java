package turnout.launcher.mpirun;

import java.io.File;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Describes {@code mpjrun.sh} to picocli, which a job does not load: it is slow to start. */
public final class MpjrunHelp {
  private MpjrunHelp() {}

  /** Returns a parser for the help and for shell completion. */
  public static CommandLine createParser() {
    CommandSpec command = CommandSpec.create().name("mpjrun.sh");
    command
        .usageMessage()
        .sortOptions(false)
        .customSynopsis("mpjrun.sh [OPTION]... [JVM OPTION]... (CLASS | -jar FILE) [ARGUMENT]...")
        .description(
            "Runs an MPJ Express program. It needs no daemons: other hosts are reached by ssh.")
        .footerHeading("%nExamples:%n")
        .footer(
            "  mpjrun.sh -np 4 Hello", "  mpjrun.sh -np 8 -dev niodev -Xmx2g -jar app.jar input");
    for (MpjOption option : MpjOption.values()) {
      OptionSpec.Builder builder =
          OptionSpec.builder(option.getNames().toArray(String[]::new))
              .description(option.description)
              .hidden(option.description.isEmpty());
      if (!option.valueLabel.isEmpty()) {
        builder.paramLabel(option.valueLabel).type(String.class);
      }
      if (option == MpjOption.DEVICE) {
        builder.completionCandidates(Mpjrun.DEVICES);
      } else if (option == MpjOption.MACHINES_FILE) {
        builder.type(File.class);
      }
      command.addOption(builder.build());
    }
    return new CommandLine(command);
  }

  static void print() {
    createParser().setSeparator(" ").setUsageHelpWidth(100).usage(System.out);
  }
}
