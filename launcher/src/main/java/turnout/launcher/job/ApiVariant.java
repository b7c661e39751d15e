package turnout.launcher.job;

import java.io.File;
import java.nio.file.Path;
import java.util.Locale;
import turnout.launcher.Installation;

/** Selects the implementation of package {@code mpi}: Open MPI's API or MPJ Express's. */
public enum ApiVariant {
  OMPI("mpi.jar"),
  MPJ("mpj.jar");

  private final String jar;

  ApiVariant(String jar) {
    this.jar = jar;
  }

  public Path getJar(Installation installation) {
    return installation.resolveLib(jar);
  }

  /** Returns module {@code mpi}, and the module of the types in its signatures. */
  public String getModulePath(Installation installation) {
    return getJar(installation) + File.pathSeparator + installation.bundles().resolve("api.jar");
  }

  /** Returns the value of {@code --api}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the hint for a program that was compiled against the other API. */
  String getMismatchHint() {
    return this == OMPI
        ? "The program seems to be compiled for MPJ Express. Add the option --api mpj."
        : "The program seems to be compiled for Open MPI. Run it by mpirun with --api ompi.";
  }
}
