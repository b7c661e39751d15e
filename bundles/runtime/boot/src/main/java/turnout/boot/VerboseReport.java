package turnout.boot;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.bml.Route;
import turnout.mca.BundleFile;
import turnout.mca.Parameter;
import turnout.mca.Setting;
import turnout.mca.StartPlan;

/** Prints the output of {@code mpi_show_mca_params} and {@code btl_base_verbose}. */
record VerboseReport(StartPlan plan, int rank) {
  private static final List<String> KINDS =
      List.of("all", "default", "file", "enviro", "env", "api", "0", "1");

  void printParameters(Setting request) {
    List<String> kinds = List.of(request.value().replace(" ", "").split(","));
    if (!KINDS.containsAll(kinds)) {
      throw new TurnoutException(
          ErrorClass.ARG,
          "The MCA parameter %s has a bad value. It takes all, default, file or enviro."
              .formatted(request));
    }
    for (Parameter parameter : rank == 0 ? plan.catalog().getParameters() : List.<Parameter>of()) {
      Optional<Setting> value = plan.settings().get(parameter.name());
      String kind = value.map(setting -> setting.isFromFile() ? "file" : "env").orElse("default");
      if (kinds.stream().anyMatch(k -> k.equals("all") || k.equals("1") || k.startsWith(kind))) {
        print(value.orElse(new Setting(parameter.name(), parameter.defaultValue(), "default")));
      }
    }
  }

  void printTransports() {
    for (BundleFile file : plan.catalog().getComponents()) {
      if (file.getName().startsWith("btl.")) {
        print(file.getName() + ": " + plan.findSkipReason(file).orElse("started"));
      }
    }
  }

  void printRoutes(List<Route> routes) {
    for (Route route : routes) {
      print(
          "to rank %d by btl.%s: %s%s, %d bytes sent"
              .formatted(
                  route.peer(),
                  route.btl(),
                  route.state().name().toLowerCase(Locale.ROOT),
                  route.reason().isEmpty() ? "" : " (" + route.reason() + ")",
                  route.bytesSent()));
    }
  }

  private void print(Object line) {
    System.err.println("[rank " + rank + "] " + line);
  }
}
