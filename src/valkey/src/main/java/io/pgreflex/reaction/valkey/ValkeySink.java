package io.pgreflex.reaction.valkey;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.CountingSink;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;

/** What a cache's and a stream's sinks share: the connection, and the key that counts commits. */
abstract class ValkeySink implements CountingSink {
  private static final String COUNT = "pgreflex:commits:";

  final ValkeyServer.Connection link;
  private final String countKey;

  /**
   * @param ownPrefix where the count goes if the user may touch no other keys
   */
  ValkeySink(ValkeyServer.Connection link, CheckpointOwner owner, String ownPrefix) {
    this.link = link;
    String key = COUNT + owner.key();
    countKey = isAllowed(link, key) ? key : ownPrefix + key;
  }

  /** Whether a key of this prefix holds a count, which clearing the cache must spare. */
  static boolean isCount(String key, String prefix) {
    return key.startsWith(COUNT) || key.startsWith(prefix + COUNT);
  }

  @Override
  public final long commitCount() {
    Response count = link.ask(readCount());
    return count == null ? 0 : count.toLong();
  }

  @Override
  public final long addToCommitCount(long commits) {
    return link.ask(Request.cmd(Command.INCRBY).arg(countKey).arg(commits)).toLong();
  }

  @Override
  public void close() {
    link.close();
  }

  final Request readCount() {
    return Request.cmd(Command.GET).arg(countKey);
  }

  private static boolean isAllowed(ValkeyServer.Connection link, String key) {
    try {
      var unused = link.ask(Request.cmd(Command.GET).arg(key));
      return true;
    } catch (Fault e) {
      if (e.code() == FailureCode.NO_PRIVILEGE) {
        return false;
      }
      throw e;
    }
  }
}
