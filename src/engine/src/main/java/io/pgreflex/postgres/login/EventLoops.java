package io.pgreflex.postgres.login;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;

/**
 * Event loops for our clients. The loops need no container, touch no disk and keep no JVM alive.
 */
public final class EventLoops {
  private EventLoops() {}

  /** Each kind of client has its own, so that a busy one cannot delay the replication stream. */
  public static Vertx of(int threads) {
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(threads)
            .setUseDaemonThread(true)
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false)));
  }
}
