package turnout.rte.wire;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.util.List;

/** Creates directories on file systems that have access control lists, as Windows has. */
final class AclDirectories {
  private AclDirectories() {}

  /** Creates an empty directory that only its owner can access, as is true of its later content. */
  static Path createPrivate(Path path) throws IOException {
    Files.createDirectory(path);
    try {
      AclFileAttributeView view = Files.getFileAttributeView(path, AclFileAttributeView.class);
      if (view == null) {
        throw new IOException("the file system has neither permissions nor access control lists");
      }
      view.setAcl(
          List.of(
              AclEntry.newBuilder()
                  .setType(AclEntryType.ALLOW)
                  .setPrincipal(view.getOwner())
                  .setPermissions(AclEntryPermission.values())
                  .setFlags(AclEntryFlag.FILE_INHERIT, AclEntryFlag.DIRECTORY_INHERIT)
                  .build()));
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
        if (entries.iterator().hasNext()) {
          throw new IOException("another process wrote to " + path + " before it was private");
        }
      }
      return path;
    } catch (IOException e) {
      path.toFile().delete();
      throw e;
    }
  }
}
