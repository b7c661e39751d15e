package runtime.starter;

import java.net.URISyntaxException;
import java.nio.file.Path;
import turnout.launcher.Installation;
import turnout.launcher.job.StartupCache;
import turnout.launcher.mpirun.Mpjrun;

/** Does what {@code bin/mpjrun.sh} does, without a shell. */
public final class MPJRun {
  private MPJRun() {}

  /** The installation is the one with this jar, even if {@code MPJ_HOME} names another. */
  public static void main(String[] arguments) throws URISyntaxException {
    Path jar = Path.of(MPJRun.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Installation installation = new Installation(jar.resolve("../..").normalize());
    System.setProperty(Installation.HOME_PROPERTY, installation.home().toString());
    StartupCache.selectWithoutShell(installation);
    Mpjrun.main(arguments);
  }
}
