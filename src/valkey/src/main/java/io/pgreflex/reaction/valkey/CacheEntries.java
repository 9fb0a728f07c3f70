package io.pgreflex.reaction.valkey;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SharedAdvice;
import io.pgreflex.template.TemplateException;
import io.pgreflex.template.TextTemplate;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The entries of a cache, and the commands that change them. No key is without the prefix. */
record CacheEntries(
    String prefix, TextTemplate key, @Nullable TextTemplate value, @Nullable Integer ttlSeconds) {
  private static final int SCAN_COUNT = 1000;

  /** Without the prefix. */
  String keyOf(Event event) {
    return CacheRows.render(key, CacheRows.latest(event));
  }

  /** The key that an update has moved a row away from, if it has. */
  Optional<String> formerKeyOf(Event event, String current) {
    if (event.operation() != Operation.UPDATE) {
      return Optional.empty();
    }
    return Optional.of(keyOf(CacheRows.with(event, event.oldRow())))
        .filter(old -> !old.equals(current));
  }

  /** Null if the entry is to be deleted. */
  @Nullable String valueOf(Event event) {
    Tuple row = event.after();
    if (value == null || row == null) {
      return null;
    }
    String text = CacheRows.render(value, event);
    // A whole row is written without the columns that were not sent, and would be cached so.
    if (!IntStream.range(0, row.size()).allMatch(row::isSent)
        && !text.equals(
            CacheRows.render(
                value,
                CacheRows.with(event, row.completedFrom(CacheRows.nulls(event.relation())))))) {
      throw new TemplateException(
          "PostgreSQL did not send a large value of this row, as it did not change. Set REPLICA"
              + " IDENTITY FULL on the table, or fill the key from a query.");
    }
    return text;
  }

  /**
   * @param text null to delete the entry
   */
  Request put(String name, @Nullable String text) {
    if (text == null) {
      return Request.cmd(Command.UNLINK).arg(prefix + name);
    }
    Request set = Request.cmd(Command.SET).arg(prefix + name).arg(text);
    return ttlSeconds == null ? set : set.arg("EX").arg(ttlSeconds.intValue());
  }

  void clear(ValkeyServer.Connection link) {
    String pattern = prefix.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
    String cursor = "0";
    do {
      Response page =
          link.ask(
              Request.cmd(Command.SCAN)
                  .arg(cursor)
                  .arg("MATCH")
                  .arg(pattern)
                  .arg("COUNT")
                  .arg(SCAN_COUNT));
      for (Response found : page.get(1)) {
        if (!ValkeySink.isCount(found.toString(), prefix)) {
          link.add(Request.cmd(Command.UNLINK).arg(found.toBuffer()));
        }
      }
      cursor = page.get(0).toString();
    } while (!cursor.equals("0"));
  }

  /** Refuses a key that a deleted row could not give. */
  void check(Relation followed) {
    key.check(followed);
    if (value != null) {
      value.check(followed);
    }
    Tuple whole = CacheRows.nulls(followed);
    if (!followed.wholeOldRow()
        && hasKey(followed, whole)
        && !hasKey(followed, whole.only(followed.key()))) {
      throw new Fault(
          FailureCode.OLD_VALUES_NOT_SENT,
          "key uses a column that PostgreSQL does not send of an old row of "
              + followed.label()
              + ".",
          "Use its primary key, follow a query, or " + SharedAdvice.SET_FULL);
    }
  }

  private boolean hasKey(Relation relation, Tuple row) {
    try {
      keyOf(new Event(new Commit("", 0, 0, 0), 0, relation, Operation.DELETE, row, null, 0));
      return true;
    } catch (TemplateException e) {
      return false;
    }
  }
}
