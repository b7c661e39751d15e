package turnout.boot;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.classfile.Annotation;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.RuntimeInvisibleAnnotationsAttribute;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Derives the exports of a merged jar, which has lost its parts' manifests, from {@code @Version}.
 */
final class MergedExports {
  private static final String PACKAGE_INFO = "/package-info.class";
  private static final String VERSION = "Lorg/osgi/annotation/versioning/Version;";

  private MergedExports() {}

  /** Returns an {@code Export-Package} header for the packages of Turnout and OSGi. */
  static String read(Path merged) {
    StringJoiner exports = new StringJoiner(",");
    try (ZipFile jar = new ZipFile(merged.toFile())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        String name = entry.getName();
        if (name.endsWith(PACKAGE_INFO)
            && (name.startsWith("turnout/") || name.startsWith("org/osgi/"))) {
          String packageName = name.replace(PACKAGE_INFO, "").replace('/', '.');
          for (Annotation annotation : parseAnnotations(jar.getInputStream(entry).readAllBytes())) {
            if (annotation.className().equalsString(VERSION)
                && annotation.elements().getFirst().value()
                    instanceof AnnotationValue.OfString version) {
              exports.add(packageName + ";version=" + version.stringValue());
            }
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return exports.toString();
  }

  private static List<Annotation> parseAnnotations(byte[] classFile) {
    return ClassFile.of()
        .parse(classFile)
        .findAttribute(Attributes.runtimeInvisibleAnnotations())
        .map(RuntimeInvisibleAnnotationsAttribute::annotations)
        .orElse(List.of());
  }
}
