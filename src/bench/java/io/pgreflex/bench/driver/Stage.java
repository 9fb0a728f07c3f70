package io.pgreflex.bench.driver;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.SQLException;

/**
 * A fresh source and target database, and a folder for the contenders' logs.
 *
 * @param port where pgreflex listens
 */
record Stage(Database source, Database target, Path folder, int port) implements AutoCloseable {
  static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  /** Where pgreflex keeps its queries' state on disk. */
  Path cache() {
    return folder.resolve("cache");
  }

  /** Leaves a contender nothing of the earlier writes to pay for. */
  void settle() throws SQLException {
    source.run("CHECKPOINT");
    target.run("TRUNCATE orders", "CHECKPOINT");
  }

  @Override
  public void close() throws Exception {
    target.close();
    source.close();
  }
}
