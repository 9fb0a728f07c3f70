package io.pgreflex.query.disk;

/**
 * The memory outside the heap that one store may take. Half is for writes, and half for blocks that
 * were read.
 *
 * @param isShared whether its blocks are instead in a cache that is common to all such stores
 */
public record NativeMemory(long bytes, boolean isShared) {
  long writeBuffer() {
    // One is filled while the other is written.
    return bytes / 4;
  }

  long blockCache() {
    return isShared ? Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 12) : bytes / 2;
  }
}
