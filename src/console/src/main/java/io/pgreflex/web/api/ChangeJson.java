package io.pgreflex.web.api;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.pgreflex.event.Event;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import java.time.Instant;
import java.util.Locale;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One event.
 *
 * @param row the id of the row in a query's result; null for other events
 * @param from the table, the query or the channel
 */
@Schema(name = "ChangeView")
record ChangeJson(
    String id,
    String operation,
    String from,
    @Nullable String row,
    Instant committedAt,
    boolean backfill,
    @JsonRawValue @Schema(type = SchemaType.OBJECT, implementation = Object.class)
        @Nullable String before,
    @JsonRawValue @Schema(type = SchemaType.OBJECT, implementation = Object.class)
        @Nullable String after) {
  static ChangeJson of(Event event) {
    Tuple before = event.oldRow();
    Tuple after = event.after();
    return new ChangeJson(
        event.id(),
        event.operation().name().toLowerCase(Locale.ROOT),
        event.relation().label(),
        event.identity().equals(Event.NO_IDENTITY) ? null : event.identity().toString(),
        event.commit().time(),
        event.isBackfill(),
        before == null ? null : RowJson.of(event.relation(), before),
        after == null ? null : RowJson.of(event.relation(), after));
  }
}
