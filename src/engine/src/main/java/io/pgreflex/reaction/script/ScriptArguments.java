package io.pgreflex.reaction.script;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Writes an event as the argument of a script's {@code main}. */
final class ScriptArguments {
  private @Nullable Commit commit;
  private String commitTime = "";

  void write(JsonGenerator out, Event event) throws IOException {
    if (!event.commit().equals(commit)) {
      commit = event.commit();
      commitTime = commit.time().toString();
    }
    out.writeStartObject();
    if (event.relation().isMessage()) {
      writeMessage(out, event.relation(), event.after());
    } else {
      writeChange(out, event);
    }
    out.writeStringField("event_id", event.id());
    out.writeStringField("commit_time", commitTime);
    if (event.isBackfill()) {
      out.writeBooleanField("backfill", true);
    }
    out.writeEndObject();
  }

  private static void writeChange(JsonGenerator out, Event event) throws IOException {
    Relation relation = event.relation();
    out.writeStringField("transaction_type", event.operation().name().toLowerCase(Locale.ROOT));
    out.writeStringField("schema_name", relation.schema());
    out.writeStringField("table_name", relation.name());
    writeRow(out, "row", relation, event.row());
    if (event.operation() == Operation.UPDATE) {
      writeRow(out, "old_row", relation, event.oldRow());
    }
  }

  /** The runner passes a gap to the script's function {@code gap}, and not to {@code main}. */
  private static void writeMessage(JsonGenerator out, Relation shape, @Nullable Tuple message)
      throws IOException {
    if (message == null) {
      out.writeStringField("gap", shape.name());
    } else {
      RowJson.writeFields(out, shape, message, ScriptValues::write);
    }
  }

  /** A column that was not sent is left out, so it is undefined and never null. */
  private static void writeRow(
      JsonGenerator out, String name, Relation relation, @Nullable Tuple row) throws IOException {
    out.writeObjectFieldStart(name);
    if (row != null) {
      RowJson.writeFields(out, relation, row, ScriptValues::write);
    }
    out.writeEndObject();
  }
}
