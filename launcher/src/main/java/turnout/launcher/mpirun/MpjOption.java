package turnout.launcher.mpirun;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the options of {@code mpjrun.sh}, for its parser, its help and shell completion. */
enum MpjOption {
  RANK_COUNT("-np", "N", "The number of ranks. Default: the cores."),
  DEVICE(
      "-dev",
      "DEVICE",
      "multicore (the default) for this host; niodev, hybdev, mxdev or native for many."),
  MACHINES_FILE("-machinesfile", "FILE", "The hosts, one to a line. Default: machines."),
  CLASS_PATH("-cp -classpath", "PATH", "The class path, to which the working directory is added."),
  DIRECTORY("-wdir", "DIR", "The ranks' working directory."),
  EAGER_LIMIT("-psl", "BYTES", "Sets btl_tcp_eager_limit."),
  DEBUG("-debug", "PORT", "Each JVM waits for a debugger on PORT plus its first rank."),
  RANKS_PER_JVM(
      "--ranks-per-jvm",
      "N|all",
      "The ranks that are threads of one JVM. Default: all for multicore, else 1."),
  JAR("-jar", "", "The program is a jar, not a class."),
  IGNORED("-dport -mpjport -sport -mxboardnum -headnodeip", "VALUE", "Accepted, and not needed."),
  COPY_DIRECTORY("-src", "", "Accepted for multicore. No files are copied to other hosts."),
  HELP("-h --help", "", "Shows this help."),
  VERSION("-V --version", "", "Shows the version."),
  PROFILE("-profile", "", ""),
  YARN(
      "-yarn -debugYarn -amMem -amCores -amPriority -containerMem -containerCores -yarnQueue"
          + " -appName -mpjContainerPriority",
      "",
      "");

  /** Empty if the option takes no value. */
  final String valueLabel;

  /** Empty if the option is refused. */
  final String description;

  private final String names;

  MpjOption(String names, String valueLabel, String description) {
    this.names = names;
    this.valueLabel = valueLabel;
    this.description = description;
  }

  List<String> getNames() {
    return List.of(names.split(" "));
  }

  static @Nullable MpjOption find(String name) {
    for (MpjOption option : values()) {
      if (option.getNames().contains(name)) {
        return option;
      }
    }
    return null;
  }
}
