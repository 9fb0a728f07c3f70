package io.pgreflex.reaction.valkey;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.CountingSink;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;

/** The base of the cache's and stream's sinks: a connection, and the key that counts commits. */
abstract class ValkeySink implements CountingSink {
  private static final String COUNT = "pgreflex:commits:";

  final ValkeyServer.Connection valkey;
  private final String countKey;

  /** The count key gets {@code ownPrefix} if the Valkey user may use no other keys. */
  ValkeySink(ValkeyServer.Connection valkey, CheckpointOwner owner, String ownPrefix) {
    this.valkey = valkey;
    String key = COUNT + owner.key();
    countKey = isAllowed(valkey, key) ? key : ownPrefix + key;
  }

  /** Whether a key holds a commit count, which must survive when the cache is cleared. */
  static boolean isCount(String key, String prefix) {
    return key.startsWith(COUNT) || key.startsWith(prefix + COUNT);
  }

  @Override
  public final long commitCount() {
    Response count = valkey.ask(readCount());
    return count == null ? 0 : count.toLong();
  }

  @Override
  public final long addToCommitCount(long commits) {
    return valkey.ask(Request.cmd(Command.INCRBY).arg(countKey).arg(commits)).toLong();
  }

  @Override
  public void close() {
    valkey.close();
  }

  final Request readCount() {
    return Request.cmd(Command.GET).arg(countKey);
  }

  private static boolean isAllowed(ValkeyServer.Connection valkey, String key) {
    try {
      var unused = valkey.ask(Request.cmd(Command.GET).arg(key));
      return true;
    } catch (Fault e) {
      if (e.code() == FailureCode.NO_PRIVILEGE) {
        return false;
      }
      throw e;
    }
  }
}
