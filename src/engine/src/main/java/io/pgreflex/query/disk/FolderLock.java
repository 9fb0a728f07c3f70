package io.pgreflex.query.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The sole use of a folder, among processes and within this one. */
final class FolderLock implements AutoCloseable {
  // Closing any channel of a file frees this process's lock on it, so it is opened only once.
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  final Path folder;
  private final FileChannel file;

  private FolderLock(Path folder, FileChannel file) {
    this.folder = folder;
    this.file = file;
  }

  /** Creates the folder. Empty if it is in use. */
  static Optional<FolderLock> tryToTake(Path folder) throws IOException {
    if (!HELD.add(folder)) {
      return Optional.empty();
    }
    FileChannel file = null;
    boolean taken = false;
    try {
      file =
          FileChannel.open(
              Files.createDirectories(folder).resolve("lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE);
      taken = file.tryLock() != null;
      return taken ? Optional.of(new FolderLock(folder, file)) : Optional.empty();
    } catch (OverlappingFileLockException ofAnotherClassLoader) {
      return Optional.empty();
    } finally {
      if (!taken) {
        release(folder, file);
      }
    }
  }

  void deleteFolder() {
    FileUtils.deleteQuietly(folder.toFile());
    close();
  }

  @Override
  public void close() {
    release(folder, file);
  }

  private static void release(Path folder, @Nullable FileChannel file) {
    IOUtils.closeQuietly(file);
    HELD.remove(folder);
  }
}
