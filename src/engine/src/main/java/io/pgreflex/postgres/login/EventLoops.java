package io.pgreflex.postgres.login;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;

/** Event loops for our clients, which need no container, touch no disk and keep no JVM alive. */
public final class EventLoops {
  private EventLoops() {}

  /** Each kind of client has its own, so that a busy one cannot delay the replication stream. */
  public static Vertx of(int threads) {
    var options = new VertxOptions().setEventLoopPoolSize(threads).setUseDaemonThread(true);
    var files = new FileSystemOptions().setClassPathResolvingEnabled(false);
    return Vertx.vertx(options.setFileSystemOptions(files.setFileCachingEnabled(false)));
  }
}
