package turnout.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import turnout.btl.Btl;
import turnout.btl.Peer;
import turnout.btl.Rail;
import turnout.btl.Traits;
import turnout.btl.UnreachableException;
import turnout.rte.Rte;

/** Creates valid and faulty BTL bundles from the installation's {@code btl.tcp.jar}. */
final class Bundles {
  private static final String COMPONENT_XML = "OSGI-INF/btl.tcp.xml";

  private Bundles() {}

  /** A BTL whose activation throws on every rank except 0. */
  public static class RankZeroOnlyBtl implements Btl {
    private int rank;

    public void bind(Rte rte) {
      rank = rte.rank();
    }

    public void activate() {
      if (rank != 0) {
        throw new IllegalStateException("injected activation failure");
      }
    }

    @Override
    public List<Rail> reach(Peer peer) throws UnreachableException {
      throw new UnreachableException("this BTL has no rails");
    }

    @Override
    public int poll() {
      return 0;
    }
  }

  /** A BTL that starts, and offers a rail that cannot be opened. */
  public static class UnopenableBtl implements Btl {
    @Override
    public List<Rail> reach(Peer peer) {
      Rail.Opener opener =
          (_, _) -> {
            throw new IllegalStateException("injected open failure");
          };
      return List.of(new Rail("wire", new Traits(1, 1, 1024, 1024), opener));
    }

    @Override
    public int poll() {
      return 0;
    }
  }

  /** Copies btl.tcp to {@code jar} and sets the given manifest headers. */
  static Path copyTcpWithHeaders(Path jar, Map<String, String> headers) throws IOException {
    Files.copy(Turnout.getBundleJar("btl.tcp"), jar);
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      Path file = zip.getPath(JarFile.MANIFEST_NAME);
      Manifest manifest;
      try (InputStream in = Files.newInputStream(file)) {
        manifest = new Manifest(in);
      }
      headers.forEach(manifest.getMainAttributes()::putValue);
      try (OutputStream out = Files.newOutputStream(file)) {
        manifest.write(out);
      }
    }
    return jar;
  }

  /** Copies btl.tcp to {@code jar} and adds {@code bytes} of incompressible padding. */
  static Path createPadded(Path jar, int bytes) throws IOException {
    byte[] padding = new byte[bytes];
    new Random(1).nextBytes(padding);
    try (FileSystem zip =
        FileSystems.newFileSystem(
            copyTcpWithHeaders(jar, Map.of()), Map.of("compressionMethod", "STORED"))) {
      Files.write(zip.getPath("padding"), padding);
    }
    return jar;
  }

  /** Creates a working third-party BTL, {@code btl.mine}, with a higher ranking than sm. */
  static Path createUserBtl(Path jar, String version) throws IOException {
    copyTcpWithHeaders(
        jar, Map.of("Bundle-SymbolicName", "org.example.mine", "Bundle-Version", version));
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      String xml = Files.readString(zip.getPath(COMPONENT_XML));
      Files.writeString(
          zip.getPath(COMPONENT_XML),
          xml.replace("\"btl.tcp\"", "\"btl.mine\"").replace("value=\"20\"", "value=\"90\""));
    }
    return jar;
  }

  /**
   * Creates a bundle in which {@code type} implements the BTL {@code name}, with a higher ranking
   * than sm.
   */
  static Path of(Path jar, String name, Class<? extends Btl> type) throws IOException {
    copyTcpWithHeaders(
        jar, Map.of("Bundle-SymbolicName", "turnout." + name, "Bundle-Version", "9"));
    String path = type.getName().replace('.', '/') + ".class";
    try (FileSystem zip = FileSystems.newFileSystem(jar);
        InputStream code = type.getResourceAsStream("/" + path)) {
      Files.createDirectories(zip.getPath(path).getParent());
      Files.copy(code, zip.getPath(path));
      Files.write(
          zip.getPath(COMPONENT_XML),
          """
          <scr:component xmlns:scr="http://www.osgi.org/xmlns/scr/v1.4.0" name="%s">
            <property name="service.ranking" type="Integer" value="95"/>
            <service><provide interface="turnout.btl.Btl"/></service>
            <reference name="rte" interface="turnout.rte.Rte" %s/>
            <implementation class="%s"/>
          </scr:component>\
          """
              .formatted(name, type == RankZeroOnlyBtl.class ? "bind=\"bind\"" : "", type.getName())
              .getBytes(UTF_8));
    }
    return jar;
  }
}
