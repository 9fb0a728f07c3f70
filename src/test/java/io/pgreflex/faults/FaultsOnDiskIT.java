package io.pgreflex.faults;

import org.junit.jupiter.api.Tag;

/**
 * The same with nearly all of the queries' state on disk, in caches that are deleted or damaged at
 * each start.
 */
@Tag("long")
class FaultsOnDiskIT extends FaultsIT {
  @Override
  boolean isOnDisk() {
    return true;
  }
}
