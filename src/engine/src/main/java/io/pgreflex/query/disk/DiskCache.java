package io.pgreflex.query.disk;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/**
 * One query's files: a store to work in, which is opened when it is first needed, and checkpoints
 * of it. Each host of a machine has a numbered folder of its own within the query's.
 */
public final class DiskCache implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(DiskCache.class);
  private static final String CHECKPOINT = "checkpoint-";
  private static final String WORK = "work-";
  // The queries' folders that have failed. They are used again only by a query that needs a disk.
  private static final Set<Path> UNRELIABLE = ConcurrentHashMap.newKeySet();

  // Those in which new files have been damaged once. A second time, the disk is at fault.
  private static final Set<Path> DAMAGED = ConcurrentHashMap.newKeySet();

  private final String query;
  private final Path folder;
  private final Supplier<NativeMemory> memory;
  private volatile @Nullable FolderLock lock;
  private volatile @Nullable Path workFolder;
  private volatile @Nullable RocksStore store;
  private volatile boolean isRestored;
  private volatile boolean isNeeded;
  private volatile boolean hasFailed;
  private boolean closed;

  /**
   * @param folder the query's own, in the {@link CacheRoot}
   * @param memory gives the native memory of a store that is being opened
   */
  public DiskCache(String query, Path folder, Supplier<NativeMemory> memory) {
    this.query = query;
    this.folder = folder;
    this.memory = memory;
  }

  public Path folder() {
    return folder;
  }

  /** Opens an empty one if none is open. */
  public OrderedStore store() {
    RocksStore open = store;
    try {
      return open != null ? open : open(null);
    } catch (IOException | RocksDBException e) {
      throw failed(e);
    }
  }

  /** Says that the query cannot do without the disk, so that a failure must stop it. */
  public void setNeeded() {
    isNeeded = true;
  }

  public boolean isNeeded() {
    return isNeeded;
  }

  public boolean isOpen() {
    return store != null;
  }

  public boolean hasFailed() {
    return hasFailed;
  }

  /** Opens the store for a query that can do without it. Returns whether it may be written to. */
  public boolean tryToOpen() {
    try {
      if (!isOpen() && !UNRELIABLE.contains(folder)) {
        var unused = open(null);
      }
    } catch (IOException | RocksDBException e) {
      UNRELIABLE.add(folder);
      LOG.warnf("%s Its next start will take longer. %s", problem(e), remedy());
    }
    return isOpen() && !hasFailed;
  }

  /** The names of the checkpoints that there are, the greatest first. */
  public List<String> checkpoints() {
    try {
      return UNRELIABLE.contains(folder) || !Files.isDirectory(folder)
          ? List.of()
          : checkpointsIn(lock());
    } catch (IOException e) {
      return List.of();
    }
  }

  /**
   * Opens a copy of a checkpoint. Returns false if that fails, or if the check throws or says no.
   */
  public boolean restore(String name, Predicate<OrderedStore> check) {
    try {
      isRestored = true;
      if (check.test(open(lock().resolve(CHECKPOINT + name)))) {
        return true;
      }
    } catch (IOException | RocksDBException | Fault damaged) {
      LOG.debugf(damaged, "A checkpoint of query %s cannot be opened.", query);
    }
    LOG.warnf("The cache of query %s in %s is damaged, and is not used.", query, folder);
    closeStore();
    deleteCheckpoints(name::equals);
    isRestored = false;
    hasFailed = false;
    return false;
  }

  public void checkpoint(String name) {
    deleteCheckpoints(name::equals);
    requireNonNull(store).checkpoint(requireNonNull(lock).folder.resolve(CHECKPOINT + name));
  }

  public synchronized void deleteCheckpoints(Predicate<String> names) {
    if (lock != null) {
      Path own = lock.folder;
      checkpointsIn(own).stream()
          .filter(names)
          .forEach(name -> FileUtils.deleteQuietly(own.resolve(CHECKPOINT + name).toFile()));
    }
  }

  /** Keeps only the checkpoints. */
  @Override
  public void close() {
    closeStore();
    FolderLock held = takeLock();
    if (held != null && checkpointsIn(held.folder).isEmpty()) {
      held.deleteFolder();
    } else if (held != null) {
      held.close();
    }
  }

  private synchronized @Nullable FolderLock takeLock() {
    FolderLock held = lock;
    lock = null;
    closed = true;
    return held;
  }

  private synchronized Path lock() throws IOException {
    if (closed) {
      throw Fault.outage("The query has stopped.");
    } else if (lock == null) {
      CacheRoot.prepare(requireNonNull(folder.getParent()));
    }
    for (int number = 0; lock == null; number++) {
      lock = FolderLock.tryToTake(folder.resolve(String.valueOf(number))).orElse(null);
    }
    return lock.folder;
  }

  private RocksStore open(@Nullable Path checkpoint) throws IOException, RocksDBException {
    // Its name is new each time, since a lock that somebody has deleted keeps nobody out.
    CacheRoot.children(lock()).stream()
        .filter(each -> String.valueOf(each.getFileName()).startsWith(WORK))
        .forEach(left -> FileUtils.deleteQuietly(left.toFile()));
    Path work = Files.createTempDirectory(lock(), WORK);
    workFolder = work;
    RocksStore.loadLibrary(work);
    if (checkpoint != null) {
      copy(checkpoint, work);
    }
    RocksStore opened = new RocksStore(work, memory.get(), this::failed);
    store = opened;
    return opened;
  }

  /** A file of data never changes, so the two can share it. */
  private static void copy(Path checkpoint, Path work) throws IOException {
    try (Stream<Path> files = Files.list(checkpoint)) {
      for (Path file : files.toList()) {
        Path copy = work.resolve(file.getFileName());
        var unused =
            FilenameUtils.isExtension(file.toString(), "sst", "blob")
                ? Files.createLink(copy, file)
                : Files.copy(file, copy);
      }
    }
  }

  private void closeStore() {
    RocksStore open = store;
    if (open != null) {
      open.close();
    }
    store = null;
    Optional.ofNullable(workFolder).ifPresent(work -> FileUtils.deleteQuietly(work.toFile()));
  }

  private static List<String> checkpointsIn(Path own) {
    return CacheRoot.children(own).stream()
        .map(path -> String.valueOf(path.getFileName()))
        .filter(name -> name.startsWith(CHECKPOINT))
        .map(name -> name.substring(CHECKPOINT.length()))
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  /** An outage if loading the query again can help, and else a fault that stops it. */
  private Fault failed(Exception cause) {
    hasFailed = true;
    deleteCheckpoints(any -> true);
    boolean isDamaged =
        cause instanceof RocksDBException e
            && e.getStatus() != null
            && e.getStatus().getCode() == Status.Code.Corruption;
    boolean isDeleted =
        cause instanceof NoSuchFileException
            || String.valueOf(cause.getMessage()).contains("No such file");
    if ((isDamaged && (isRestored || DAMAGED.add(folder))) || (isDeleted && lock != null)) {
      return Fault.outage(problem(cause) + " It is rebuilt from the saved state.");
    }
    UNRELIABLE.add(folder);
    return isNeeded
        ? new Fault(
            FailureCode.NO_ROOM,
            problem(cause) + " It needs that, since its state exceeds its memory.",
            remedy())
        : Fault.outage(problem(cause) + " It goes on without.", remedy());
  }

  private String problem(Exception cause) {
    String reason =
        cause instanceof RocksDBException ? cause.getMessage() : ExceptionUtils.getMessage(cause);
    return "Query %s cannot use its cache in %s (%s).".formatted(query, folder, reason);
  }

  private static String remedy() {
    return "Make room on that disk or mend it, or set "
        + CacheRoot.VARIABLE
        + " to a folder that this user can write to, and start pgreflex again.";
  }
}
