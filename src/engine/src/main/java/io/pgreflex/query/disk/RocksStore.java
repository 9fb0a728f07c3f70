package io.pgreflex.query.disk;

import io.pgreflex.fault.Fault;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Checkpoint;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.rocksdb.util.Environment;

/**
 * A RocksDB without its write-ahead log. After a crash only its {@link #checkpoint}s are of use.
 * Its methods are synchronized because using a closed one would crash the JVM.
 */
final class RocksStore implements OrderedStore, AutoCloseable {
  private static final int BATCH_BYTES = 1 << 17;
  private static final int FIRST_READ_BYTES = 1 << 11;
  // Values of this size are kept apart, so that compactions do not copy them again and again.
  private static final int BLOB_BYTES = 1 << 15;
  private static final int BLOOM_BITS = 10;
  // Each read goes through the ranges that were deleted since the last flush.
  private static final int MAX_DELETED_RANGES = 64;
  private static boolean isLibraryLoaded;
  private static @Nullable LRUCache sharedBlocks;

  private final Function<Exception, Fault> failure;
  private final LRUCache blocks;
  private final boolean sharesBlocks;
  private final BloomFilter filter = new BloomFilter(BLOOM_BITS);
  private final Options options;
  // RocksDB's own wait for its flushes cannot be interrupted, and never ends if the disk is full.
  private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true).setNoSlowdown(true);
  private final WriteBatch batch = new WriteBatch();
  private final RocksDB database;
  private long batchBytes;
  private boolean closed;

  private interface Work {
    void run() throws RocksDBException;
  }

  /**
   * Call {@link #loadLibrary} first.
   *
   * @param failure makes the fault that a later error is thrown as
   */
  RocksStore(Path folder, NativeMemory memory, Function<Exception, Fault> failure)
      throws RocksDBException {
    this.failure = failure;
    sharesBlocks = memory.isShared();
    blocks = blockCache(memory);
    options = options(memory.writeBuffer());
    try {
      database = RocksDB.open(options, folder.toString());
    } catch (RocksDBException e) {
      closeParts();
      throw e;
    }
  }

  /**
   * Unpacks the library into a folder of ours, since a kill would leave it in the temporary one.
   */
  static synchronized void loadLibrary(Path folder) throws IOException {
    if (!isLibraryLoaded) {
      try {
        NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
        RocksDB.loadLibrary();
        isLibraryLoaded = true;
      } catch (UnsatisfiedLinkError | RuntimeException e) {
        throw new IOException(
            "RocksDB's library cannot be loaded from there: " + e.getMessage(), e);
      } finally {
        FileUtils.deleteQuietly(
            folder.resolve(Environment.getJniLibraryFileName("rocksdb")).toFile());
      }
    }
  }

  @Override
  public synchronized byte @Nullable [] get(byte[] key) {
    run(this::writeBatch);
    try {
      return database.get(key);
    } catch (RocksDBException e) {
      throw failure.apply(e);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    write(key.length + value.length, () -> batch.put(key, value));
  }

  @Override
  public void delete(byte[] key) {
    write(key.length, () -> batch.delete(key));
  }

  @Override
  public void deleteRange(byte[] from, byte[] to) {
    write(from.length + to.length, () -> batch.deleteRange(from, to));
  }

  /** It reads a few entries at a time, so that no iterator is open while the visitor runs. */
  @Override
  public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    byte[] next = from;
    // Many visitors want only the first entry.
    for (int bytes = FIRST_READ_BYTES; next != null; bytes = Math.min(BATCH_BYTES, 4 * bytes)) {
      List<byte[]> part = new ArrayList<>();
      next = read(next, to, bytes, part);
      for (int i = 0; i < part.size(); i += 2) {
        if (!visitor.test(part.get(i), part.get(i + 1))) {
          return;
        }
      }
    }
  }

  /** Makes a folder with a consistent copy, whose large files are hard links. */
  void checkpoint(Path folder) {
    run(
        () -> {
          writeBatch();
          requireNoBackgroundError();
          try (Checkpoint checkpoint = Checkpoint.create(database)) {
            checkpoint.createCheckpoint(folder.toString());
          }
        });
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      database.close();
      closeParts();
    }
  }

  private static synchronized LRUCache blockCache(NativeMemory memory) {
    LRUCache cache =
        memory.isShared() && sharedBlocks != null
            ? sharedBlocks
            : new LRUCache(memory.blockCache(), 0);
    sharedBlocks = memory.isShared() ? cache : sharedBlocks;
    return cache;
  }

  private Options options(long writeBuffer) {
    // The filters and the indexes are in parts, so that they too fit the cache at any size.
    var tables =
        new BlockBasedTableConfig()
            .setBlockCache(blocks)
            .setFilterPolicy(filter)
            .setPartitionFilters(true)
            .setIndexType(IndexType.kTwoLevelIndexSearch)
            .setCacheIndexAndFilterBlocks(true)
            .setPinTopLevelIndexAndFilter(true);
    return new Options()
        .setCreateIfMissing(true)
        .setTableFormatConfig(tables)
        .setCompressionType(CompressionType.NO_COMPRESSION)
        .setWriteBufferSize(writeBuffer)
        .setMaxBytesForLevelBase(8 * writeBuffer)
        .setMemtableWholeKeyFiltering(true)
        .setMemtablePrefixBloomSizeRatio(0.03)
        .setMemtableMaxRangeDeletions(MAX_DELETED_RANGES)
        .setAllowConcurrentMemtableWrite(false)
        .setAvoidFlushDuringShutdown(true)
        .setAllowFAllocate(false)
        .setEnableBlobFiles(true)
        .setMinBlobSize(BLOB_BYTES)
        .setEnableBlobGarbageCollection(true)
        .setStatsDumpPeriodSec(0)
        .setInfoLogLevel(InfoLogLevel.ERROR_LEVEL);
  }

  /** Adds keys and values in turn, and returns the next key, or null at the end. */
  private synchronized byte @Nullable [] read(
      byte[] from, byte[] to, int limit, List<byte[]> part) {
    run(this::writeBatch);
    try (Slice end = new Slice(to);
        ReadOptions range =
            new ReadOptions().setFillCache(limit == FIRST_READ_BYTES).setIterateUpperBound(end);
        RocksIterator entries = database.newIterator(range)) {
      entries.seek(from);
      for (long bytes = 0; bytes < limit && entries.isValid(); entries.next()) {
        byte[] key = entries.key();
        byte[] value = entries.value();
        Collections.addAll(part, key, value);
        bytes += key.length + value.length;
      }
      entries.status();
      return entries.isValid() ? entries.key() : null;
    } catch (RocksDBException e) {
      throw failure.apply(e);
    }
  }

  private synchronized void write(int bytes, Work addition) {
    run(addition);
    batchBytes += bytes;
    if (batchBytes > BATCH_BYTES) {
      run(this::writeBatch);
    }
  }

  private void writeBatch() throws RocksDBException {
    while (batchBytes > 0) {
      try {
        database.write(unlogged, batch);
        batch.clear();
        batchBytes = 0;
      } catch (RocksDBException e) {
        if (e.getStatus() == null || e.getStatus().getCode() != Status.Code.Incomplete) {
          throw e;
        }
        requireNoBackgroundError();
        try {
          Thread.sleep(1);
        } catch (InterruptedException stop) {
          throw Fault.interrupted();
        }
      }
    }
  }

  private void requireNoBackgroundError() throws RocksDBException {
    if (database.getLongProperty("rocksdb.background-errors") > 0) {
      throw new RocksDBException(
          "its files could not be written, and its disk has "
              + FileUtils.byteCountToDisplaySize(new File(database.getName()).getUsableSpace())
              + " free");
    }
  }

  private synchronized void run(Work work) {
    if (closed) {
      throw Fault.outage("The query has stopped.");
    }
    try {
      work.run();
    } catch (RocksDBException e) {
      throw failure.apply(e);
    }
  }

  private void closeParts() {
    Stream.of(batch, unlogged, options, filter).forEach(part -> part.close());
    if (!sharesBlocks) {
      blocks.close();
    }
  }
}
