package io.pgreflex.reaction.valkey;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.CommonRemedies;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.template.TemplateException;
import io.pgreflex.template.TextTemplate;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The entries of a cache, and the commands that change them. Every key has the prefix. */
record CacheEntries(
    String prefix, TextTemplate key, @Nullable TextTemplate value, @Nullable Integer ttlSeconds) {
  private static final int SCAN_COUNT = 1000;

  /** The key without the prefix. The template sees a deleted row as {@code after} too. */
  String keyOf(Event event) {
    return key.render(event.withAfter(event.row()));
  }

  /** The row's key before an update, if it differs from the current one. */
  Optional<String> formerKeyOf(Event event, String current) {
    if (event.operation() != Operation.UPDATE) {
      return Optional.empty();
    }
    return Optional.of(keyOf(event.withAfter(event.oldRow()))).filter(old -> !old.equals(current));
  }

  /** Returns null if the entry is to be deleted. */
  @Nullable String valueOf(Event event) {
    Tuple row = event.after();
    if (value == null || row == null) {
      return null;
    }
    String text = value.render(event);
    // A template that writes the whole row would silently omit the columns that were not sent.
    if (!row.isAllSent()
        && !text.equals(
            value.render(event.withAfter(row.completedFrom(nulls(event.relation())))))) {
      throw new TemplateException(
          "PostgreSQL did not send a large value of this row, as it did not change. Set REPLICA IDENTITY FULL on the table, or fill the key from a query.");
    }
    return text;
  }

  /** The command that sets an entry, or deletes it if the text is null. */
  Request put(String name, @Nullable String text) {
    if (text == null) {
      return Request.cmd(Command.UNLINK).arg(prefix + name);
    }
    Request set = Request.cmd(Command.SET).arg(prefix + name).arg(text);
    return ttlSeconds == null ? set : set.arg("EX").arg(ttlSeconds.intValue());
  }

  void clear(ValkeyServer.Connection valkey) {
    String pattern = prefix.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
    String cursor = "0";
    do {
      Response page =
          valkey.ask(Request.cmd(Command.SCAN, cursor, "MATCH", pattern, "COUNT", SCAN_COUNT));
      for (Response found : page.get(1)) {
        if (!ValkeySink.isCount(found.toString(), prefix)) {
          valkey.add(Request.cmd(Command.UNLINK).arg(found.toBuffer()));
        }
      }
      cursor = page.get(0).toString();
    } while (!cursor.equals("0"));
  }

  /** Refuses a key template that needs columns which a delete does not send. */
  void check(Relation followed) {
    key.check(followed);
    if (value != null) {
      value.check(followed);
    }
    Tuple whole = nulls(followed);
    if (!followed.wholeOldRow()
        && hasKey(followed, whole)
        && !hasKey(followed, whole.only(followed.key()))) {
      throw new Fault(
          FailureCode.OLD_VALUES_NOT_SENT,
          "key uses a column that PostgreSQL does not send of an old row of "
              + followed.label()
              + ".",
          "Use its primary key, follow a query, or " + CommonRemedies.SET_FULL);
    }
  }

  private static Tuple nulls(Relation relation) {
    return Tuple.of(new String[relation.columns().size()]);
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
