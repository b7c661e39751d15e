package turnout.boot.threads;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Enumeration;
import turnout.boot.RankHost;

/**
 * Loads one rank's copy of the program, its libraries and package {@code mpi}, so that their static
 * fields are private to the rank. The JDK, OSGi and the rest of Turnout come from the parent.
 */
final class RankClassLoader extends URLClassLoader implements RankHost.Owner {
  static {
    registerAsParallelCapable();
  }

  private final ProgramClasses program;
  private final RankHost host;

  RankClassLoader(ProgramClasses program, RankHost host) {
    super(program.getClassPath(), program.getLoader());
    this.program = program;
    this.host = host;
  }

  @Override
  public RankHost getRankHost() {
    return host;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (ProgramClasses.isShared(name)) {
      return getParent().loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (mayBeJdkClass(name)) {
      try {
        return ClassLoader.getPlatformClassLoader().loadClass(name);
      } catch (ClassNotFoundException _) {
        // A library's, such as javax.inject.
      }
    }
    try {
      byte[] bytes = program.readOutsideClassPath(name);
      if (bytes != null) {
        return defineClass(name, bytes, 0, bytes.length);
      }
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
    try {
      return super.findClass(name);
    } catch (ClassNotFoundException _) {
      return getParent().loadClass(name); // A class of the JDK or of an agent.
    }
  }

  /** The JDK's classes take precedence over the copies that jars such as xml-apis contain. */
  private static boolean mayBeJdkClass(String name) {
    return name.startsWith("javax.") || name.startsWith("org.w3c.") || name.startsWith("org.xml.");
  }

  /** The parent lists the resources too, so each would otherwise appear twice. */
  @Override
  public Enumeration<URL> findResources(String name) {
    return Collections.emptyEnumeration();
  }
}
