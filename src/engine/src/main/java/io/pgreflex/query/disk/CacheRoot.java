package io.pgreflex.query.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The folder that holds the caches of all queries. Only its owner can enter it. */
public final class CacheRoot {
  static final String VARIABLE = "PGREFLEX_CACHE_DIR";
  private static final Set<PosixFilePermission> PRIVATE =
      PosixFilePermissions.fromString("rwx------");
  private static final Duration KEEP_UNUSED = Duration.ofDays(7);

  private CacheRoot() {}

  /** It may not exist yet. Only names of our own are created in the folder that is configured. */
  private static Path path() {
    // Never the temporary folder, which is often small, or is memory. A user may have no home.
    Path home = Path.of(System.getProperty("user.home"));
    Path usual = home.isAbsolute() ? home.resolve(".cache") : Path.of("/var/cache");
    String base =
        StringUtils.firstNonBlank(
            System.getenv(VARIABLE), System.getenv("XDG_CACHE_HOME"), usual.toString());
    return Path.of(base, "pgreflex-" + System.getProperty("user.name").replaceAll("\\W", "_"))
        .toAbsolutePath();
  }

  /** The folder of the query with this secret, which its name does not give away. */
  public static Path folderOf(UUID secret) {
    return path().resolve(UUID.nameUUIDFromBytes(secret.toString().getBytes(UTF_8)).toString());
  }

  /** Creates the root, or throws if another user could have written to the one that is there. */
  static void prepare(Path root) throws IOException {
    Files.createDirectories(requireNonNull(root.getParent()));
    if (!root.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createDirectories(root);
      return;
    }
    Files.createDirectories(root, PosixFilePermissions.asFileAttribute(PRIVATE));
    Path own = Files.createTempFile(root, "owner", "");
    try {
      if (!Files.getOwner(own).equals(Files.getOwner(root, LinkOption.NOFOLLOW_LINKS))) {
        throw new IOException(root + " belongs to another user");
      }
    } finally {
      Files.delete(own);
    }
    // Kubernetes opens a volume's files to its group at each mount.
    Files.setPosixFilePermissions(root, PRIVATE);
  }

  /** Deletes the caches that no process has used for a week, such as those of removed queries. */
  public static void deleteUnused() {
    Path root = path();
    Instant limit = Instant.now().minus(KEEP_UNUSED);
    for (Path query : children(root)) {
      for (Path copy : children(query)) {
        if (copy.toFile().lastModified() < limit.toEpochMilli()) {
          try {
            prepare(root);
            FolderLock.tryToTake(copy).ifPresent(FolderLock::deleteFolder);
          } catch (IOException notOurs) {
            return;
          }
        }
      }
      // Only an empty one can be deleted.
      var unused = query.toFile().isDirectory() && query.toFile().delete();
    }
  }

  /** The folders in a folder, which may be missing. */
  static List<Path> children(Path folder) {
    return Stream.ofNullable(folder.toFile().listFiles())
        .flatMap(Stream::of)
        .map(File::toPath)
        .filter(path -> Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS))
        .toList();
  }
}
