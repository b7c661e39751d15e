package turnout.boot;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.felix.scr.impl.logger.ComponentLogger;
import org.apache.felix.scr.impl.logger.InternalLogger.Level;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.connect.ConnectModule;
import org.osgi.framework.connect.ModuleConnector;
import org.osgi.framework.launch.Framework;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.mca.BundleFile;
import turnout.mca.LifecycleErrors;

/** Tests the class loader, the OSGi Connect content and the error log in a real Felix. */
class FelixIntegrationTest {
  @TempDir Path directory;
  private Framework felix;
  private BundleContext context;

  @BeforeEach
  void startFelix() throws Exception {
    Map<String, Object> configuration =
        Map.of(
            Constants.FRAMEWORK_STORAGE,
            directory.resolve("storage").toString(),
            "felix.service.urlhandlers",
            "false");
    felix = FelixLoader.newFelix(configuration, new ClassPathConnector());
    felix.start();
    context = felix.getBundleContext();
  }

  @AfterEach
  void stopFelix() throws Exception {
    felix.stop();
    felix.waitForStop(0);
  }

  @Test
  void bundlesSeeUnsafeOnceFelixHasStarted() throws Exception {
    ClassLoader loader = felix.getClass().getClassLoader();
    assertThat(loader).isInstanceOf(FelixLoader.class);
    assertThat(loader.loadClass("sun.misc.Unsafe").getModule().getName())
        .isEqualTo("jdk.unsupported");
  }

  @Test
  void connectBundleTakesEntriesFromItsJarAndClassesFromTheClassPath() throws Exception {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue(Constants.BUNDLE_MANIFESTVERSION, "2");
    manifest.getMainAttributes().putValue(Constants.BUNDLE_SYMBOLICNAME, "example");
    Path jar = directory.resolve("example.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      out.putNextEntry(new JarEntry("OSGI-INF/example.xml"));
      out.write(new byte[] {1, 2, 3});
    }

    Bundle bundle = context.installBundle(jar.toString());
    bundle.start();
    assertThat(bundle.getSymbolicName()).isEqualTo("example");
    assertThat(bundle.loadClass(FelixLoader.class.getName())).isSameAs(FelixLoader.class);
    assertThat(bundle.getEntry("absent")).isNull();
    try (InputStream entry = bundle.getEntry("OSGI-INF/example.xml").openStream()) {
      assertThat(entry.readAllBytes()).containsExactly(1, 2, 3);
    }
  }

  @Test
  void loggerReportsOnlyErrorsWithAnException() {
    LifecycleErrors errors = new LifecycleErrors();
    ComponentLogger logger =
        new ComponentErrorLogger(errors, "").component(felix, "Mine", "btl.mine");
    List<String> reported =
        errors.captureErrors(
            () -> {
              logger.log(Level.WARN, "a warning", new IllegalStateException());
              logger.log(Level.ERROR, "no exception", null);
              logger.log(
                  Level.ERROR,
                  "activate",
                  new InvocationTargetException(new TurnoutException(ErrorClass.OTHER, "no port")));
              logger.log(Level.ERROR, "bind {0}", new IllegalStateException("a bug"), "rte");
            });
    assertThat(reported)
        .containsExactly("no port", "btl.mine: bind rte: java.lang.IllegalStateException: a bug");
  }

  private static final class ClassPathConnector implements ModuleConnector {
    @Override
    public Optional<ConnectModule> connect(String location) {
      return location.endsWith(".jar")
          ? Optional.of(() -> new ClassPathJar(BundleFile.read(Path.of(location))))
          : Optional.empty();
    }

    @Override
    public void initialize(File storage, Map<String, String> configuration) {}

    @Override
    public Optional<BundleActivator> newBundleActivator() {
      return Optional.empty();
    }
  }
}
